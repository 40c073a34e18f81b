// Makes the job a program: `job [options] INPUT... OUTPUT`. `job --help` lists the options.
#include "job.h"

int main(int argc, char** argv) { return splitmr::main<Job>(argc, argv); }
