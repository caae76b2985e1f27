# For Atlantis's server-side repository configuration, where a pull request cannot change it.
workflows:
  default:
    plan:
      steps:
        - run: rm -f "$SHOWFILE"
        - init
        - plan
        - show
        # The plan is saved by now, and a failed step does not remove it.
        - run: tfaudit check --plan "$SHOWFILE" --config-dir . --fail-on error || { rm -f "$PLANFILE"; exit 1; }
    apply:
      steps:
        # Stops a plan that Atlantis restores from an external store, and one that has gone stale.
        - run: tfaudit check --plan "$SHOWFILE" --config-dir . --fail-on error
        - apply
