package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gpunb/toolkit/internal/result"
)

// MediaType is the key under which a notebook's output holds a result's JSON.
// The value is a string, which Jupyter stores on one line; an object would
// take a line for every sample.
const MediaType = "application/vnd.gpunb.result"

// LoadNotebook returns the results in the outputs of an executed notebook, in order.
func LoadNotebook(path string) ([]result.Result, error) { return load(path, decodeNotebook) }

func decodeNotebook(data []byte) ([]result.Result, error) {
	if err := checkSize(data); err != nil {
		return nil, err
	}
	var nb struct {
		Format int `json:"nbformat"`
		Cells  []struct {
			Outputs []struct {
				Data struct {
					Result multiline `json:"application/vnd.gpunb.result"`
				} `json:"data"`
			} `json:"outputs"`
		} `json:"cells"`
	}
	if err := json.Unmarshal(data, &nb); err != nil {
		return nil, damaged(data, err)
	}
	if nb.Format != 4 {
		return nil, errors.New("this is not a notebook in format 4; save it again with Jupyter")
	}
	var results []result.Result
	for i, cell := range nb.Cells {
		for _, out := range cell.Outputs {
			if out.Data.Result == "" {
				continue
			}
			r, err := Decode([]byte(out.Data.Result))
			if err != nil {
				return nil, fmt.Errorf("cell %d: %w", i+1, err)
			}
			results = append(results, r)
		}
	}
	if len(results) == 0 {
		return nil, errors.New("the notebook's outputs hold no result; run it, with Show called on each result, and save it")
	}
	return results, nil
}

// multiline is a notebook's text, which is a string or a list of strings.
type multiline string

func (m *multiline) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(m))
	}
	var lines []string
	err := json.Unmarshal(data, &lines)
	*m = multiline(strings.Join(lines, ""))
	return err
}
