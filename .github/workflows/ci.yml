name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    name: Test on ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # The launcher has to get Node 26 here.
          - { os: ubuntu-24.04, node: 20, chrome: /usr/bin/google-chrome }
          - { os: ubuntu-24.04, node: 24, chrome: /usr/bin/google-chrome }
          - { os: macos-15, node: 26, chrome: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome }
          - { os: windows-2025, node: 26, chrome: 'C:\Program Files\Google\Chrome\Application\chrome.exe' }
    env:
      GATEHOUSE_CHROMIUM: ${{ matrix.chrome }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - if: matrix.node == 20
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install bubblewrap, and let it and Chromium make their sandboxes
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'macOS'
        run: brew install valkey
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: npm test
      - if: ${{ runner.os != 'Linux' && !cancelled() }}
        run: npm test -- --mode install

  app:
    name: App on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, display: xvfb-run, resources: linux-unpacked/resources }
          - { os: macos-15, display: env, resources: mac-arm64/Gatehouse.app/Contents/Resources }
          - { os: windows-2025, display: env, resources: win-unpacked/resources }
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The app carries a copy of this Node.
      - uses: actions/setup-node@v6
        with:
          node-version: 26
          package-manager-cache: false
      - name: Install bubblewrap, and let it and Chromium make their sandboxes
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the main story in Electron
        run: ${{ matrix.display }} npm test -- --mode desktop
      - name: Build the installers and the SBOM
        run: npm run package
        env:
          GATEHOUSE_HOMEPAGE: ${{ github.server_url }}/${{ github.repository }}
          GATEHOUSE_MAINTAINER: ${{ github.repository_owner }}
      - name: Run the main story in the packaged app
        run: ${{ matrix.display }} npm test -- --mode desktop
        env:
          GATEHOUSE_TEST_APP: dist/installers/${{ matrix.resources }}
      - name: Install the .deb and run its command
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/installers/*.deb
          gatehouse demo --unattended
      - uses: actions/upload-artifact@v7
        with:
          name: gatehouse-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/installers/gatehouse-*
            dist/installers/sbom.cdx.json
