package cli

import "github.com/spf13/cobra"

func (p *program) review() *cobra.Command    { return &cobra.Command{Use: "review"} }
func (p *program) approvals() *cobra.Command { return &cobra.Command{Use: "approvals"} }
