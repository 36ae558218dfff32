package cli

import "github.com/spf13/cobra"

func (p *program) connect() *cobra.Command    { return &cobra.Command{Use: "connect"} }
func (p *program) disconnect() *cobra.Command { return &cobra.Command{Use: "disconnect"} }
func (p *program) assistants() *cobra.Command { return &cobra.Command{Use: "assistants"} }
