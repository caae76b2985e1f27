# Audits the plan of each pull request. Replace OWNER and VERSION with those of a release of tfaudit.
name: Terraform

on: pull_request

permissions:
  contents: read
  pull-requests: write # for the comment
  security-events: write # for the SARIF upload
  actions: read # for the same, in a private repository

# An older run must not write the comment last.
concurrency: ${{ github.workflow }}-${{ github.ref }}

jobs:
  audit:
    runs-on: ubuntu-latest
    env:
      # What `terraform plan` needs: the remote backend's credentials, and the providers'.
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

      - name: Plan
        run: |
          terraform init -input=false
          terraform plan -input=false -out=plan.bin

      - name: Audit the plan
        uses: OWNER/tfaudit@VERSION
        with:
          args: . --plan plan.bin --fail-on error --report sarif=tfaudit.sarif

      - name: Upload to code scanning
        if: ${{ !cancelled() && hashFiles('tfaudit.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: tfaudit.sarif
          category: tfaudit
