// Package home names the folders in which gpunb keeps things between runs.
package home

import (
	"fmt"
	"os"
	"path/filepath"
)

// Cache returns the user's own writable folder: gpunb in the user's cache
// folder, or $GPUNB_CACHE. It may not exist yet.
func Cache() (string, error) {
	if dir := os.Getenv("GPUNB_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder (%w): set GPUNB_CACHE to a writable folder", err)
	}
	return filepath.Join(dir, "gpunb"), nil
}

// Install returns the folder that set-up fills: Cache, or $GPUNB_HOME, which
// many users may share read-only.
func Install() (string, error) {
	if dir := os.Getenv("GPUNB_HOME"); dir != "" {
		return filepath.Abs(dir)
	}
	return Cache()
}

// Env returns the conda environment inside Install.
func Env() (string, error) {
	dir, err := Install()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "env"), nil
}
