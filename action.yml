name: onplan
description: Check each commit of a push, pull request or merge group against its Markdown plan.
inputs:
  base:
    description: Check the commits since this revision, in place of the event's range.
    default: ""
  plans-from:
    description: Accept only the plans and config of this revision.
    default: ""
  format:
    description: The format of the report file (text, json, sarif, junit, gitlab or markdown).
    default: sarif
  output:
    description: Also write the report to this file.
    default: ""
  comment:
    description: If true, post the review on the pull request, and update it on later pushes. The job must be allowed to.
    default: "false"
  prove:
    description: If true, also run the branch's tests with `prove.run`, to see that they pass and test the change.
    default: "false"
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}
  python-version:
    description: The Python that runs onplan.
    default: "3.12"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    # Inputs reach the script as variables, so that none is ever read as shell.
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ inputs.base }}
        PLANS_FROM: ${{ inputs.plans-from }}
        FORMAT: ${{ inputs.format }}
        OUTPUT: ${{ inputs.output }}
        COMMENT_TOKEN: ${{ inputs.comment == 'true' && inputs.token || '' }}
        PROVE: ${{ inputs.prove == 'true' && 'yes' || '' }}
        FORK_REQUEST: ${{ github.event_name == 'pull_request_target' && github.event.number || '' }}
      run: |
        # Only onplan gets the token, and nothing that pip builds.
        token=$COMMENT_TOKEN
        unset COMMENT_TOKEN

        # A container mounts this Python elsewhere than it was built for, so it cannot find libpython by itself.
        export LD_LIBRARY_PATH="$(dirname "$(dirname "$PYTHON")")/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/onplan"
        python="$RUNNER_TEMP/onplan/bin/python"
        [ -e "$python" ] || python="$RUNNER_TEMP/onplan/Scripts/python"
        "$python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

        # In a container the workspace belongs to another user. Before 2.38, git takes safe.directory from no variable
        # or option, so this step gets a global config of its own, which includes the one that it takes the place of.
        settings=$(mktemp -d "$RUNNER_TEMP/onplan-git.XXXXXX")
        config="$settings/git/config"
        mkdir "$settings/git"
        git config --file "$config" include.path "${GIT_CONFIG_GLOBAL:-${XDG_CONFIG_HOME:-$HOME/.config}/git/config}"
        git config --file "$config" safe.directory "$(pwd -P)"
        export XDG_CONFIG_HOME="$settings"
        [ -z "${GIT_CONFIG_GLOBAL+set}" ] || export GIT_CONFIG_GLOBAL="$config"

        # That event checks out the base. The head is fetched to be read, and nothing in it is run.
        [ -z "$FORK_REQUEST" ] || git fetch --quiet --no-tags origin "refs/pull/$FORK_REQUEST/head"
        [ -z "$token" ] || export GITHUB_TOKEN="$token"
        "$python" -I -m onplan ci ${token:+--comment} ${PROVE:+--prove} ${BASE:+"--base=$BASE"} \
          ${PLANS_FROM:+"--plans-from=$PLANS_FROM"} ${OUTPUT:+"--format=$FORMAT" "--output=$OUTPUT"}
