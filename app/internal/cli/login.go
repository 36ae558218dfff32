package cli

import "github.com/spf13/cobra"

func (p *program) login() *cobra.Command  { return &cobra.Command{Use: "login"} }
func (p *program) logout() *cobra.Command { return &cobra.Command{Use: "logout"} }
