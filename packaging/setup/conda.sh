# Sourced by the scripts that prefer conda-forge's build of a tool.

# The first conda client on PATH, or nothing.
conda=$(command -v micromamba || command -v mamba || command -v conda || true)

# from_conda_forge FOLDER PACKAGE
from_conda_forge() {
	"$conda" create --quiet --yes --prefix "$PWD/$1" --override-channels --channel conda-forge "$2"
}
