// Package supervision tests that the built program keeps servers up and leaves
// nothing behind, through crashes, dead links, sleep, edits and a refusing disk.
package supervision
