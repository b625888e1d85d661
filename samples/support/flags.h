// The samples' command line.
#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace samples {

/// The flags that every sample takes, and those that one adds before it calls `parse`.
class Flags {
 public:
  std::uint64_t seed = 23;
  bool json = false;
  bool time = false;

  Flags();
  Flags(const Flags&) = delete;  // The flags refer to the members above.
  Flags& operator=(const Flags&) = delete;

  /// A flag that sets `value` to true.
  void add_switch(std::string name, bool& value, std::string help);

  /// A flag followed by a positive integer. `value` holds the default.
  void add_count(std::string name, int& value, std::string help);

  /// A flag followed by one of `choices`. `value` holds the default.
  void add_choice(std::string name, std::string& value, std::vector<std::string> choices,
                  std::string help);

  /// Exits with status 0 after --help, and with status 2 on bad usage.
  void parse(int argc, char** argv);

 private:
  struct Flag {
    std::string name;
    std::string help;
    std::string expects;                        // Describes the value; empty for a switch.
    std::function<bool(std::string_view)> set;  // False if the value is not acceptable.
    std::string placeholder = "N";
  };

  void print_usage(std::FILE* stream, const char* program) const;
  [[noreturn]] void fail(const char* program, const std::string& message) const;

  std::vector<Flag> flags_;
};

}  // namespace samples
