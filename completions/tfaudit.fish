# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_tfaudit_global_optspecs
    string join \n v/verbose h/help V/version
end

function __fish_tfaudit_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_tfaudit_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_tfaudit_using_subcommand
    set -l cmd (__fish_tfaudit_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c tfaudit -n "__fish_tfaudit_needs_command" -s v -l verbose -d 'Log each request with its status and time'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -s h -l help -d 'Print help'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -s V -l version -d 'Print version'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -f -a "check" -d 'Audit states, plans or Terraform folders'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -f -a "fix" -d 'Print the edits that end false diffs and hidden destroys, as a patch'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -f -a "show" -d 'Show one resource in all its views, and why it is replaced'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -f -a "applied" -d 'Note what an applied plan asked for, so that `check` finds what comes back'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -f -a "explain" -d 'Explain a rule, or list the rules and the supported types'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -f -a "completions" -d 'Print a completion script for a shell'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -f -a "man" -d 'Write the man pages into a folder'
complete -c tfaudit -n "__fish_tfaudit_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l plan -d 'A saved plan, the output of `terraform show -json`, or `-`. Without a STATE, the state inside it is used' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l applied -d 'A plan that was applied before, to find what comes back; repeat it, oldest first' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l history -d 'What `tfaudit applied` has kept [default: .tfaudit-history.json]' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l config-dir -d 'Where the .tf files are [default: beside the state or plan]' -r -f -a "(__fish_complete_directories)"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l var -d 'Set a variable, as for Terraform' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l var-file -d 'Set variables from a file, as for Terraform' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l provider-version -d 'The version of a provider, where no lock file tells' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l tf-binary -d 'The program that pulls a remote state and shows a saved plan [default: terraform or tofu]' -r -f -a "(__fish_complete_command)"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l settings -d 'In place of the nearest .tfaudit.toml' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l replay -d 'Audit against a snapshot that --record saved, in place of the APIs' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l timeout -d 'Stop asking after this long, such as 90s or 5m; what is left counts as unreadable' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l ca-cert -d 'Trust these certificates (PEM) too' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l record -d 'Save what was seen live, without secrets, for --replay' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l format -d 'What goes to standard output' -r -f -a "human\t'For a terminal or a log'
json\t'For scripts'
markdown\t'For a pull-request comment or a step summary'
sarif\t'SARIF 2.1.0, for code scanning'
github\t'Annotations in GitHub Actions'
gitlab\t'A Code Quality report for GitLab CI'
junit\t'JUnit XML, with a test case for each resource'"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l report -d 'Write the report to a file too' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l fail-on -d 'The least severity that gives exit 1 [default: warning]' -r -f -a "error\t''
warning\t''
note\t''
never\t''"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l target -d 'Audit only these resources or modules; `*` matches anything' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l baseline -d 'Accept the findings that this file holds' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l write-baseline -d 'Accept today\'s findings, and save them for --baseline. With that option too, new ones still fail this run' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l recursive -d 'Audit every root module below the folder, in each workspace; --plan names a file to look for in each'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l no-config -d 'Read no .tf files'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l offline -d 'Make no request at all'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l unmanaged -d 'Also report live objects that none of the given states holds'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l allow-incomplete -d 'Do not exit 3 when the audit is incomplete'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l strict -d 'Take the audit for incomplete if a type of a supported API is not read live'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -l allow-revert -d 'Make a note of drift that this apply puts right in place'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -s v -l verbose -d 'Log each request with its status and time'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l target -d 'Fix only these resources or modules; `*` matches anything' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l plan -d 'A saved plan, the output of `terraform show -json`, or `-`. Without a STATE, the state inside it is used' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l applied -d 'A plan that was applied before, to find what comes back; repeat it, oldest first' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l history -d 'What `tfaudit applied` has kept [default: .tfaudit-history.json]' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l config-dir -d 'Where the .tf files are [default: beside the state or plan]' -r -f -a "(__fish_complete_directories)"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l var -d 'Set a variable, as for Terraform' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l var-file -d 'Set variables from a file, as for Terraform' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l provider-version -d 'The version of a provider, where no lock file tells' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l tf-binary -d 'The program that pulls a remote state and shows a saved plan [default: terraform or tofu]' -r -f -a "(__fish_complete_command)"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l settings -d 'In place of the nearest .tfaudit.toml' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l replay -d 'Audit against a snapshot that --record saved, in place of the APIs' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l timeout -d 'Stop asking after this long, such as 90s or 5m; what is left counts as unreadable' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l ca-cert -d 'Trust these certificates (PEM) too' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l write -d 'Edit the files, in place of printing a patch'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l no-config -d 'Read no .tf files'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -l offline -d 'Make no request at all'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -s v -l verbose -d 'Log each request with its status and time'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand fix" -s h -l help -d 'Print help'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l plan -d 'A saved plan, the output of `terraform show -json`, or `-`. Without a STATE, the state inside it is used' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l applied -d 'A plan that was applied before, to find what comes back; repeat it, oldest first' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l history -d 'What `tfaudit applied` has kept [default: .tfaudit-history.json]' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l config-dir -d 'Where the .tf files are [default: beside the state or plan]' -r -f -a "(__fish_complete_directories)"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l var -d 'Set a variable, as for Terraform' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l var-file -d 'Set variables from a file, as for Terraform' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l provider-version -d 'The version of a provider, where no lock file tells' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l tf-binary -d 'The program that pulls a remote state and shows a saved plan [default: terraform or tofu]' -r -f -a "(__fish_complete_command)"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l settings -d 'In place of the nearest .tfaudit.toml' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l replay -d 'Audit against a snapshot that --record saved, in place of the APIs' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l timeout -d 'Stop asking after this long, such as 90s or 5m; what is left counts as unreadable' -r
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l ca-cert -d 'Trust these certificates (PEM) too' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l no-config -d 'Read no .tf files'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -l offline -d 'Make no request at all'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -s v -l verbose -d 'Log each request with its status and time'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand show" -s h -l help -d 'Print help'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand applied" -l history -d 'The file to keep [default: .tfaudit-history.json, beside the .tf files]' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand applied" -l tf-binary -d 'The program that shows a saved plan [default: terraform or tofu]' -r -f -a "(__fish_complete_command)"
complete -c tfaudit -n "__fish_tfaudit_using_subcommand applied" -l settings -d 'In place of the nearest .tfaudit.toml, whose catalogues may name secrets' -r -F
complete -c tfaudit -n "__fish_tfaudit_using_subcommand applied" -s v -l verbose -d 'Log each request with its status and time'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand applied" -s h -l help -d 'Print help'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand explain" -s v -l verbose -d 'Log each request with its status and time'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand explain" -s h -l help -d 'Print help'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand completions" -s v -l verbose -d 'Log each request with its status and time'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand completions" -s h -l help -d 'Print help'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand man" -s v -l verbose -d 'Log each request with its status and time'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand man" -s h -l help -d 'Print help'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand help; and not __fish_seen_subcommand_from check fix show applied explain completions man help" -f -a "check" -d 'Audit states, plans or Terraform folders'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand help; and not __fish_seen_subcommand_from check fix show applied explain completions man help" -f -a "fix" -d 'Print the edits that end false diffs and hidden destroys, as a patch'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand help; and not __fish_seen_subcommand_from check fix show applied explain completions man help" -f -a "show" -d 'Show one resource in all its views, and why it is replaced'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand help; and not __fish_seen_subcommand_from check fix show applied explain completions man help" -f -a "applied" -d 'Note what an applied plan asked for, so that `check` finds what comes back'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand help; and not __fish_seen_subcommand_from check fix show applied explain completions man help" -f -a "explain" -d 'Explain a rule, or list the rules and the supported types'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand help; and not __fish_seen_subcommand_from check fix show applied explain completions man help" -f -a "completions" -d 'Print a completion script for a shell'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand help; and not __fish_seen_subcommand_from check fix show applied explain completions man help" -f -a "man" -d 'Write the man pages into a folder'
complete -c tfaudit -n "__fish_tfaudit_using_subcommand help; and not __fish_seen_subcommand_from check fix show applied explain completions man help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
