// The static kubectl plugin: every command but `serve`, whose metrics library comes only as a shared one.

#include <nss.h>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  // These two are built in. Any other that the system names would load a library made for another C library.
  __nss_configure_lookup("hosts", "files dns");
  return gpugate::cli::run(argc, argv, [](const auto&... /*unused*/) -> int {
    throw std::runtime_error("the kubectl plugin cannot serve; use the image, or the gpugate binary");
  });
}
