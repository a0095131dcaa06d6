/* The subcommands of the `choir` command. Each takes its own name as argv[0] and returns the exit
 * status: EXIT_USAGE for a usage error, EXIT_FAILURE for any other failure. */
#ifndef CHOIR_TOOLS_COMMANDS_H
#define CHOIR_TOOLS_COMMANDS_H

int command_algorithms(int argc, char **argv);
int command_bench(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_plot(int argc, char **argv);
int command_report(int argc, char **argv);
int command_run(int argc, char **argv);
int command_status(int argc, char **argv);
int command_tune(int argc, char **argv);
int command_verify(int argc, char **argv);

#endif
