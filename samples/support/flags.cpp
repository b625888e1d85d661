#include "support/flags.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <utility>

namespace samples {
namespace {

template <class Integer>
bool read_integer(std::string_view text, Integer& value) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  return error == std::errc() && stop == end;
}

}  // namespace

Flags::Flags() {
  flags_.push_back({"--seed", "seed of the inputs (default " + std::to_string(seed) + ")",
                    "a non-negative integer",
                    [this](std::string_view text) { return read_integer(text, seed); }});
  add_switch("--json", json, "print every result in full, as JSON");
  add_switch("--time", time, "print the milliseconds of the primal and the derivative, as JSON");
}

void Flags::add_switch(std::string name, bool& value, std::string help) {
  flags_.push_back(
      {std::move(name), std::move(help), "", [&value](std::string_view) { return value = true; }});
}

void Flags::add_count(std::string name, int& value, std::string help) {
  flags_.push_back({std::move(name), std::move(help) + " (default " + std::to_string(value) + ")",
                    "a positive integer", [&value](std::string_view text) {
                      return read_integer(text, value) && value > 0;
                    }});
}

void Flags::add_choice(std::string name, std::string& value, std::vector<std::string> choices,
                       std::string help) {
  std::string listed;
  for (const std::string& choice : choices) listed += (listed.empty() ? "" : " or ") + choice;
  const auto set = [&value, choices = std::move(choices)](std::string_view text) {
    value = text;
    return std::ranges::find(choices, text) != choices.end();
  };
  flags_.push_back({std::move(name), std::move(help) + ": " + listed + " (default " + value + ")",
                    listed, set, "NAME"});
}

void Flags::parse(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string name = argv[i];
    if (name == "--help") {
      print_usage(stdout, argv[0]);
      std::exit(0);
    }
    const auto flag = std::ranges::find(flags_, name, &Flag::name);
    if (flag == flags_.end()) fail(argv[0], "unknown flag '" + name + "'");
    const bool has_value = !flag->expects.empty() && i + 1 < argc;
    if (!flag->set(has_value ? argv[++i] : "")) fail(argv[0], name + " needs " + flag->expects);
  }
}

void Flags::print_usage(std::FILE* stream, const char* program) const {
  std::fprintf(stream, "usage: %s [flags]\n", program);
  for (const Flag& flag : flags_) {
    const std::string spelling =
        flag.expects.empty() ? flag.name : flag.name + " " + flag.placeholder;
    std::fprintf(stream, "  %-14s %s\n", spelling.c_str(), flag.help.c_str());
  }
}

void Flags::fail(const char* program, const std::string& message) const {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  print_usage(stderr, program);
  std::exit(2);
}

}  // namespace samples
