#!/usr/bin/env bash
# Builds the manual as a site, in build/site. A broken link or any other warning fails it.
#
# First build the `dev` preset, and install Doxygen and the `site` group of pyproject.toml. Java's reference is
# included if that preset found a JDK, and Rust's if there is cargo.
set -euo pipefail
cd "$(dirname "$0")/.."
export PYTHONPATH=$PWD/build/dev/python${PYTHONPATH:+:$PYTHONPATH}
site=build/site
rm -rf $site docs/api
mkdir -p $site docs/api

doxygen docs/Doxyfile

if [[ -f build/dev/java/pom.xml ]]; then
  cmake --build --preset dev --target cutwater_javadoc >/dev/null
  cp -r build/dev/java/javadoc $site/java
else
  echo "Leaving out Java's reference: it needs JDK 22 or later, which JAVA_HOME may name."
fi

if command -v cargo >/dev/null; then
  CUTWATER_LIB_DIR=$PWD/build/dev/src/capi RUSTDOCFLAGS='-D warnings' \
    cargo doc --quiet --offline --locked --no-deps --manifest-path rust/Cargo.toml --target-dir build/rustdoc
  cp -r build/rustdoc/doc $site/rust
else
  echo "Leaving out Rust's reference: it needs cargo."
fi

python scripts/site_reference.py docs/api $site
python -m sphinx --quiet --fail-on-warning --nitpicky --fresh-env --conf-dir docs/site --doctree-dir build/doctrees . $site
cp $site/README.html $site/index.html
echo "Open $site/index.html."
