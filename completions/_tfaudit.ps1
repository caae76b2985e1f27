
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'tfaudit' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'tfaudit'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'tfaudit' {
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Audit states, plans or Terraform folders')
            [CompletionResult]::new('fix', 'fix', [CompletionResultType]::ParameterValue, 'Print the edits that end false diffs and hidden destroys, as a patch')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one resource in all its views, and why it is replaced')
            [CompletionResult]::new('applied', 'applied', [CompletionResultType]::ParameterValue, 'Note what an applied plan asked for, so that `check` finds what comes back')
            [CompletionResult]::new('explain', 'explain', [CompletionResultType]::ParameterValue, 'Explain a rule, or list the rules and the supported types')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script for a shell')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write the man pages into a folder')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'tfaudit;check' {
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'A saved plan, the output of `terraform show -json`, or `-`. Without a STATE, the state inside it is used')
            [CompletionResult]::new('--applied', '--applied', [CompletionResultType]::ParameterName, 'A plan that was applied before, to find what comes back; repeat it, oldest first')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'What `tfaudit applied` has kept [default: .tfaudit-history.json]')
            [CompletionResult]::new('--config-dir', '--config-dir', [CompletionResultType]::ParameterName, 'Where the .tf files are [default: beside the state or plan]')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, as for Terraform')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Set variables from a file, as for Terraform')
            [CompletionResult]::new('--provider-version', '--provider-version', [CompletionResultType]::ParameterName, 'The version of a provider, where no lock file tells')
            [CompletionResult]::new('--tf-binary', '--tf-binary', [CompletionResultType]::ParameterName, 'The program that pulls a remote state and shows a saved plan [default: terraform or tofu]')
            [CompletionResult]::new('--settings', '--settings', [CompletionResultType]::ParameterName, 'In place of the nearest .tfaudit.toml')
            [CompletionResult]::new('--replay', '--replay', [CompletionResultType]::ParameterName, 'Audit against a snapshot that --record saved, in place of the APIs')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Stop asking after this long, such as 90s or 5m; what is left counts as unreadable')
            [CompletionResult]::new('--ca-cert', '--ca-cert', [CompletionResultType]::ParameterName, 'Trust these certificates (PEM) too')
            [CompletionResult]::new('--record', '--record', [CompletionResultType]::ParameterName, 'Save what was seen live, without secrets, for --replay')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'What goes to standard output')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Write the report to a file too')
            [CompletionResult]::new('--fail-on', '--fail-on', [CompletionResultType]::ParameterName, 'The least severity that gives exit 1 [default: warning]')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Audit only these resources or modules; `*` matches anything')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Accept the findings that this file holds')
            [CompletionResult]::new('--write-baseline', '--write-baseline', [CompletionResultType]::ParameterName, 'Accept today''s findings, and save them for --baseline. With that option too, new ones still fail this run')
            [CompletionResult]::new('--recursive', '--recursive', [CompletionResultType]::ParameterName, 'Audit every root module below the folder, in each workspace; --plan names a file to look for in each')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no .tf files')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Make no request at all')
            [CompletionResult]::new('--unmanaged', '--unmanaged', [CompletionResultType]::ParameterName, 'Also report live objects that none of the given states holds')
            [CompletionResult]::new('--allow-incomplete', '--allow-incomplete', [CompletionResultType]::ParameterName, 'Do not exit 3 when the audit is incomplete')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Take the audit for incomplete if a type of a supported API is not read live')
            [CompletionResult]::new('--allow-revert', '--allow-revert', [CompletionResultType]::ParameterName, 'Make a note of drift that this apply puts right in place')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'tfaudit;fix' {
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Fix only these resources or modules; `*` matches anything')
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'A saved plan, the output of `terraform show -json`, or `-`. Without a STATE, the state inside it is used')
            [CompletionResult]::new('--applied', '--applied', [CompletionResultType]::ParameterName, 'A plan that was applied before, to find what comes back; repeat it, oldest first')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'What `tfaudit applied` has kept [default: .tfaudit-history.json]')
            [CompletionResult]::new('--config-dir', '--config-dir', [CompletionResultType]::ParameterName, 'Where the .tf files are [default: beside the state or plan]')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, as for Terraform')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Set variables from a file, as for Terraform')
            [CompletionResult]::new('--provider-version', '--provider-version', [CompletionResultType]::ParameterName, 'The version of a provider, where no lock file tells')
            [CompletionResult]::new('--tf-binary', '--tf-binary', [CompletionResultType]::ParameterName, 'The program that pulls a remote state and shows a saved plan [default: terraform or tofu]')
            [CompletionResult]::new('--settings', '--settings', [CompletionResultType]::ParameterName, 'In place of the nearest .tfaudit.toml')
            [CompletionResult]::new('--replay', '--replay', [CompletionResultType]::ParameterName, 'Audit against a snapshot that --record saved, in place of the APIs')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Stop asking after this long, such as 90s or 5m; what is left counts as unreadable')
            [CompletionResult]::new('--ca-cert', '--ca-cert', [CompletionResultType]::ParameterName, 'Trust these certificates (PEM) too')
            [CompletionResult]::new('--write', '--write', [CompletionResultType]::ParameterName, 'Edit the files, in place of printing a patch')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no .tf files')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Make no request at all')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfaudit;show' {
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'A saved plan, the output of `terraform show -json`, or `-`. Without a STATE, the state inside it is used')
            [CompletionResult]::new('--applied', '--applied', [CompletionResultType]::ParameterName, 'A plan that was applied before, to find what comes back; repeat it, oldest first')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'What `tfaudit applied` has kept [default: .tfaudit-history.json]')
            [CompletionResult]::new('--config-dir', '--config-dir', [CompletionResultType]::ParameterName, 'Where the .tf files are [default: beside the state or plan]')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable, as for Terraform')
            [CompletionResult]::new('--var-file', '--var-file', [CompletionResultType]::ParameterName, 'Set variables from a file, as for Terraform')
            [CompletionResult]::new('--provider-version', '--provider-version', [CompletionResultType]::ParameterName, 'The version of a provider, where no lock file tells')
            [CompletionResult]::new('--tf-binary', '--tf-binary', [CompletionResultType]::ParameterName, 'The program that pulls a remote state and shows a saved plan [default: terraform or tofu]')
            [CompletionResult]::new('--settings', '--settings', [CompletionResultType]::ParameterName, 'In place of the nearest .tfaudit.toml')
            [CompletionResult]::new('--replay', '--replay', [CompletionResultType]::ParameterName, 'Audit against a snapshot that --record saved, in place of the APIs')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Stop asking after this long, such as 90s or 5m; what is left counts as unreadable')
            [CompletionResult]::new('--ca-cert', '--ca-cert', [CompletionResultType]::ParameterName, 'Trust these certificates (PEM) too')
            [CompletionResult]::new('--no-config', '--no-config', [CompletionResultType]::ParameterName, 'Read no .tf files')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Make no request at all')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfaudit;applied' {
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'The file to keep [default: .tfaudit-history.json, beside the .tf files]')
            [CompletionResult]::new('--tf-binary', '--tf-binary', [CompletionResultType]::ParameterName, 'The program that shows a saved plan [default: terraform or tofu]')
            [CompletionResult]::new('--settings', '--settings', [CompletionResultType]::ParameterName, 'In place of the nearest .tfaudit.toml, whose catalogues may name secrets')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfaudit;explain' {
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfaudit;completions' {
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfaudit;man' {
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request with its status and time')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'tfaudit;help' {
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Audit states, plans or Terraform folders')
            [CompletionResult]::new('fix', 'fix', [CompletionResultType]::ParameterValue, 'Print the edits that end false diffs and hidden destroys, as a patch')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one resource in all its views, and why it is replaced')
            [CompletionResult]::new('applied', 'applied', [CompletionResultType]::ParameterValue, 'Note what an applied plan asked for, so that `check` finds what comes back')
            [CompletionResult]::new('explain', 'explain', [CompletionResultType]::ParameterValue, 'Explain a rule, or list the rules and the supported types')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script for a shell')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write the man pages into a folder')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'tfaudit;help;check' {
            break
        }
        'tfaudit;help;fix' {
            break
        }
        'tfaudit;help;show' {
            break
        }
        'tfaudit;help;applied' {
            break
        }
        'tfaudit;help;explain' {
            break
        }
        'tfaudit;help;completions' {
            break
        }
        'tfaudit;help;man' {
            break
        }
        'tfaudit;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
