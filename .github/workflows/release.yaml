name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm run package
      - name: Check that the archive runs, and has the tag's version
        run: |
          tar -xzf release/*.tar.gz -C "$RUNNER_TEMP"
          test "v$("$RUNNER_TEMP/kubectl-annotate_where" --version)" = "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: release/*.tar.gz

  windows-archive:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends wine wine64
      - name: Build the archive with conda-forge's Node for Windows, and run it under Wine
        run: npm run check:windows
      - uses: actions/upload-artifact@v7
        with:
          name: windows
          path: release/*.zip

  check-image:
    needs: archive
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: ${{ matrix.runner }}
          path: release
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq buildah
      # This builds the plugin, with which the check undoes the container's run from outside.
      - run: npm run build
      - run: sudo "$(command -v node)" scripts/check-image.js --pull

  publish-image:
    needs: [check-image, windows-archive]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v8
        with:
          pattern: ubuntu-*
          path: release
          merge-multiple: true
      - run: docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
        env:
          TOKEN: ${{ github.token }}
      - name: Build and push the image
        id: image
        run: |
          # The name of an image must be in lower case.
          name="ghcr.io/${GITHUB_REPOSITORY,,}"
          docker buildx create --use
          docker buildx build . --push --sbom=true --platform linux/amd64,linux/arm64 \
            --tag "$name:$GITHUB_REF_NAME" \
            --build-arg "VERSION=${GITHUB_REF_NAME#v}" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --metadata-file "$RUNNER_TEMP/image.json"
          digest=$(jq -er '."containerimage.digest"' "$RUNNER_TEMP/image.json")
          printf 'name=%s\ndigest=%s\n' "$name" "$digest" >>"$GITHUB_OUTPUT"
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ steps.image.outputs.name }}
          subject-digest: ${{ steps.image.outputs.digest }}
          push-to-registry: true

  publish:
    needs: publish-image
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          path: release
          merge-multiple: true
      - run: npm run package -- --manifest-only --base-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: npm pack --pack-destination release
      - run: cp dist/sbom.cdx.json release/
      - name: Write the checksums
        working-directory: release
        run: |
          sha256sum -- * >"$RUNNER_TEMP/SHA256SUMS"
          mv "$RUNNER_TEMP/SHA256SUMS" .
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: release/*
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes release/*
        env:
          GH_TOKEN: ${{ github.token }}
