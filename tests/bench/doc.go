// Package bench measures Perch against a bare relay and two other gateways. `make bench` runs it.
package bench
