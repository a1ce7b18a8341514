// Package cuda is the GPU, through gorgonia.org/cu.
//
// That binding links libcuda and ends the process at import where there is no
// GPU, so this package has code only under the build tag cuda. Every driver
// call runs on a locked OS thread with the primary context current.
package cuda
