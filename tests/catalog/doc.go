// Package catalog tests searching the catalog in the real program, against a local one.
package catalog
