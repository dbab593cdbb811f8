#include "cli/serve/serve.hpp"

int main(int argc, char** argv) { return gpugate::cli::run(argc, argv, gpugate::cli::serve); }
