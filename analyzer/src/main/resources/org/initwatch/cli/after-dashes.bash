
# What follows -- is the user's command: a program's name, and then the shell's default.
function _initwatch_or_its_command() {
  local i
  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ${COMP_WORDS[i]} == -- ]]; then
      COMPREPLY=()
      if ((i + 1 == COMP_CWORD)); then
        local IFS=$'\n'
        COMPREPLY=($(compgen -c -- "${COMP_WORDS[COMP_CWORD]}"))
      fi
      return 0
    fi
  done
  _complete_initwatch "$@"
}
complete -F _initwatch_or_its_command -o default initwatch
