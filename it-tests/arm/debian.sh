# shellcheck shell=sh
# Fetches Debian's signed arm64 packages, without changing this machine's own apt or dpkg.

# The mirror that this machine uses, if it runs Debian.
debian_mirror() {
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1 | grep . ||
        { echo "apt knows no Debian mirror. Run apt-get update, or set DEBIAN_MIRROR." >&2 && return 1; }
}

# usage: fetch_packages SUITE FOLDER PACKAGE...
# Leaves the packages, and all that they depend on, in FOLDER/archives.
fetch_packages() (
    suite=$1 folder=$2
    shift 2
    mirror=${DEBIAN_MIRROR:-$(debian_mirror)}
    mkdir -p "$folder/lists/partial" "$folder/archives/partial" "$folder/none"
    : >"$folder/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$folder/sources.list"
    apt_get() {
        apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" \
            -o Dir::State="$folder" -o Dir::State::status="$folder/status" -o Dir::Cache="$folder" \
            -o Dir::Etc::SourceList="$folder/sources.list" -o Dir::Etc::SourceParts="$folder/none" \
            -o Dir::Etc::PreferencesParts="$folder/none" -o Debug::NoLocking=true "$@"
    }
    apt_get update --error-on=any
    apt_get install --yes --download-only --no-install-recommends "$@" >/dev/null
)
