#!/bin/bash
# Executes notebooks as a Slurm job array, one a task, on nodes with no network.
# See docs/deployment.md. With three notebooks:
#
#   sbatch --array=0-2 --gres=gpu:1 deploy/notebooks.sbatch a.ipynb b.ipynb c.ipynb
#
#SBATCH --job-name=gpunb
#SBATCH --cpus-per-task=2
#SBATCH --time=00:30:00
#SBATCH --output=gpunb-%A_%a.log
set -euo pipefail

: "${GPUNB_HOME:?set it to the folder that gpunb setup --gpu filled}"
task=${SLURM_ARRAY_TASK_ID:?submit this with --array=0-N, for N+1 notebooks}
notebooks=("$@")
notebook=${notebooks[$task]:?there is no notebook for task $task: $# were given, and tasks count from 0}

# Each task compiles into a cache on the node's own disk, and never waits for a network.
GPUNB_CACHE=$(mktemp -d)
trap 'rm -rf "$GPUNB_CACHE"' EXIT
export GPUNB_CACHE GOPROXY=off

# Slurm names the task's GPUs in CUDA_VISIBLE_DEVICES, and the driver shows no others.
# A task that was given one fails if it cannot use it. One that was given none takes none.
case ${CUDA_VISIBLE_DEVICES:-NoDevFiles} in
NoDevFiles) export GPUNB_DEVICE=emu ;;
*) export GPUNB_DEVICE=cuda ;;
esac
echo "$notebook on $(hostname): GPUNB_DEVICE=$GPUNB_DEVICE CUDA_VISIBLE_DEVICES=${CUDA_VISIBLE_DEVICES:-}"

"$GPUNB_HOME/bin/gpunb" run -o "executed/$SLURM_ARRAY_JOB_ID" -- "$notebook"
