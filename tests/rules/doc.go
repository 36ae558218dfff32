// Package rules tests the review of changed tools and the approval of calls, end to end.
package rules
