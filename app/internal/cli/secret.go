package cli

import "github.com/spf13/cobra"

func (p *program) secret() *cobra.Command { return &cobra.Command{Use: "secret"} }
