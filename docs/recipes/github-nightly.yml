# Audits every root module each night, and fails once for each new finding.
# Replace OWNER and VERSION with those of a release of tfaudit.
name: Drift

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: ${{ github.workflow }}

jobs:
  audit:
    runs-on: ubuntu-latest
    env:
      # The remote backend's credentials, and the providers'. Both need only read.
      AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
      AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
      DIGITALOCEAN_TOKEN: ${{ secrets.DIGITALOCEAN_TOKEN }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false # tfaudit reads Terraform's own output

      # A root that fails here stops nothing: the audit names it, and is incomplete.
      - name: Initialise each root that has a lock file
        run: |
          export TF_PLUGIN_CACHE_DIR="$RUNNER_TEMP"
          git ls-files -z '*.terraform.lock.hcl' | while IFS= read -r -d '' lock; do
            terraform -chdir="$(dirname "$lock")" init -input=false </dev/null || true
          done

      - name: Restore the last run's baseline
        uses: actions/cache/restore@v4
        with:
          path: tfaudit-baseline.json
          key: tfaudit-baseline-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: tfaudit-baseline-

      - name: Audit
        uses: OWNER/tfaudit@VERSION
        with:
          args: . --recursive --baseline tfaudit-baseline.json --write-baseline tfaudit-baseline.json

      - name: Save the baseline, after new findings too
        if: ${{ !cancelled() && hashFiles('tfaudit-baseline.json') != '' }}
        uses: actions/cache/save@v4
        with:
          path: tfaudit-baseline.json
          key: tfaudit-baseline-${{ github.run_id }}-${{ github.run_attempt }}
