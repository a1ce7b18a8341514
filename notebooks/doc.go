// Package notebooks is the folder of the notebooks that ship with gpunb.
//
// The gpunb command carries it, and "gpunb lab" hands the user a copy of every
// file here except Go source and the folders named solutions and testdata.
package notebooks
