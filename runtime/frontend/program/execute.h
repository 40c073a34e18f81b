// Running a job as a program should.
#pragma once

#include "frontend/command/command.h"

namespace splitmr {

// Runs the job with a progress bar, and prints its summary or JSON. On Ctrl-C, SIGTERM or SIGHUP it
// removes what the job has made, then lets the signal end the process.
void execute(const Command& command);

}  // namespace splitmr
