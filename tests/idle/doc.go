// Package idle tests what keeps Perch cheap: cached lists, servers that start
// on demand, and instances for single clients.
package idle
