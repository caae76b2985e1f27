name: tfaudit
description: Finds false diffs, real drift and hidden destroys in Terraform state and plans
branding:
  icon: search
  color: purple

inputs:
  args:
    description: The arguments of `tfaudit check`. Quotes group words; nothing is expanded.
    default: ""
  comment:
    description: Whether to keep the report in a pull-request comment, `true` or `false`.
    default: "true"
  comment-key:
    description: Tells apart the comments of runs that share a workflow, a job and `args`.
    default: ""
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  version:
    description: The release to install. By default, the version of the action itself.
    default: ""
  sha256:
    description: The archive's expected checksum. By default, the one published beside it.
    default: ""
  releases:
    description: A mirror that serves `vVERSION/FILE`. By default, the releases of the action's repository.
    default: ""

outputs:
  exit-code:
    description: The exit code of `tfaudit check`.
    value: ${{ steps.audit.outputs.exit-code }}
  markdown:
    description: The path of the Markdown report.
    value: ${{ steps.audit.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_RELEASES: ${{ inputs.releases }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - id: audit
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/audit.sh"
      env:
        INPUT_ARGS: ${{ inputs.args }}

    # After a failure too, so that an earlier "clean" does not stand.
    - id: comment
      if: ${{ !cancelled() }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        REPORT: ${{ steps.audit.outputs.markdown }}
