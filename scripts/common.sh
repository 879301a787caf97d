# Shared by the other scripts. Its functions run from the top of the tree.

BUILD_PACKAGES='build-essential autoconf automake pkg-config libmicrohttpd-dev zlib1g-dev
  libsqlite3-dev libzstd-dev libxxhash-dev libarchive-dev libpcre2-dev libgnutls28-dev
  libdw-dev libiberty-dev libsystemd-dev libjs-codemirror check libjansson-dev'
# Debian's variants of this package conflict, and any of them will do.
pkg-config --exists libcurl 2>/dev/null || BUILD_PACKAGES="$BUILD_PACKAGES libcurl4-gnutls-dev"
case $(dpkg --print-architecture 2>/dev/null) in
  amd64 | arm64) BUILD_PACKAGES="$BUILD_PACKAGES libisal-dev" ;;
esac

# install_packages NAME...: installs any of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Not Debian: assuming that the equivalents of these are installed:" "$@" >&2
    return
  fi
  missing=
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  echo "Installing$missing" >&2
  [ "$(id -u)" = 0 ] && as_root= || as_root=sudo
  $as_root apt-get update -qq >&2 </dev/null
  $as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends $missing >&2 </dev/null
}

# private_apt DIRECTORY ARGUMENT...: runs apt-get as if no package were installed. Its lists go in
# DIRECTORY, so it does not need root.
private_apt() (
  state=$1
  shift
  mkdir -p "$state/lists/partial"
  apt-get -qq -o Dir::State::Lists="$state/lists" -o Dir::State::status=/dev/null \
    -o Dir::Cache="$state/cache" -o APT::Sandbox::User="$(id -un)" "$@"
)

# unpack_package NAME: extracts a package into build/NAME without installing it, because
# installing a server would also start it.
unpack_package() (
  target=$PWD/build/$1
  [ ! -d "$target" ] || exit 0
  mkdir -p build
  download=$(mktemp -d)
  trap 'rm -rf "$download"' EXIT
  cd "$download"
  private_apt "$download" update
  private_apt "$download" download "$1"
  dpkg-deb --extract ./*.deb "$target"
)

# install_python_packages: makes build/venv anew whenever tests/requirements.txt has changed.
install_python_packages() {
  ! cmp -s tests/requirements.txt build/venv/requirements.txt || return 0
  python3 -m venv --clear build/venv
  build/venv/bin/pip install --quiet --no-deps --requirement tests/requirements.txt >&2
  cp tests/requirements.txt build/venv
}

# build [CONFIGURE_OPTION...]: configures if need be, and builds src/traced.
build() {
  [ -x configure ] || autoreconf --install >&2
  if [ ! -f Makefile ] || [ $# -gt 0 ]; then ./configure --quiet "$@" >&2; fi
  make -s -j"$(nproc)" >&2
}

# run_unit_and_e2e_tests BUILD_DIRECTORY: runs both at once, since each keeps only one core busy.
run_unit_and_e2e_tests() {
  "$1/tests/unit/run" &
  unit_tests=$!
  status=0
  TRACED=$1/src/traced node --test tests/e2e/*.test.js || status=1
  wait "$unit_tests" && return $status
}
