name: Publish

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  # npm and the MCP registry both take this job's OIDC token, so no secret is stored.
  publish:
    needs: test
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - run: npm ci --ignore-scripts
      - run: node scripts/stamp-release.mjs "$GITHUB_REPOSITORY" "$GITHUB_REF_NAME"
      - run: npm publish --provenance --access public
      - name: Publish to the MCP registry
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz --output - |
            tar -xz mcp-publisher
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish
