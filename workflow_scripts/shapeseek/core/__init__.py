"""What every other package needs: errors, messages, checks of arguments, the machine, workers and compilation."""
