package cli

import "github.com/spf13/cobra"

func (p *program) activity() *cobra.Command { return &cobra.Command{Use: "activity"} }
