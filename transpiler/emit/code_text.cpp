#include "transpiler/emit/code_text.h"

#include <llvm/ADT/StringExtras.h>

namespace adjoin {
namespace {

bool is_word_character(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }

/// The length of the word, quoted literal or single character that `code` starts with.
std::size_t token_length(llvm::StringRef code) {
  if (is_word_character(code[0])) return code.take_while(is_word_character).size();
  if (code[0] != '"' && code[0] != '\'') return 1;
  std::size_t end = 1;
  while (end < code.size() && code[end] != code[0]) end += code[end] == '\\' ? 2 : 1;
  return std::min(end + 1, code.size());
}

}  // namespace

std::string substitute(llvm::StringRef text,
                       llvm::function_ref<std::string(Placeholder&)> replace) {
  std::string result;
  for (llvm::StringRef rest = text; !rest.empty();) {
    if (rest.consume_front("$$")) {
      result += '$';
      continue;
    }
    Placeholder placeholder{.before = text.drop_back(rest.size()), .after = rest};
    placeholder.is_object = placeholder.after.consume_front("$*");
    if ((placeholder.is_object || placeholder.after.consume_front("$")) &&
        !placeholder.after.consumeInteger(10, placeholder.operand)) {
      result += replace(placeholder);
      rest = placeholder.after;
    } else {
      result += rest.front();
      rest = rest.drop_front();
    }
  }
  return result;
}

void collect_identifiers(llvm::StringRef code, std::set<std::string>& identifiers) {
  for (std::size_t at = 0; at < code.size();) {
    const llvm::StringRef token = code.substr(at, token_length(code.substr(at)));
    const llvm::StringRef before = code.take_front(at);
    at += token.size();
    const bool is_qualified =
        before.ends_with(".") || before.ends_with("->") || before.ends_with("::");
    if (is_word_character(token[0]) && !is_qualified && !code.substr(at).starts_with("::"))
      identifiers.insert(token.str());
  }
}

bool has_comma_outside_brackets(llvm::StringRef code) {
  for (int depth = 0; !code.empty(); code = code.drop_front(token_length(code))) {
    if (llvm::StringRef("([{").contains(code[0])) ++depth;
    if (llvm::StringRef(")]}").contains(code[0])) --depth;
    if (code[0] == ',' && depth == 0) return true;
  }
  return false;
}

std::string comment_lines(llvm::StringRef text, llvm::StringRef marker) {
  std::string lines;
  while (!text.empty()) {
    const auto [line, rest] = text.split('\n');
    // A backslash at the end would pull the next line into the comment.
    lines += (marker + " " + line.rtrim("\\\r\t ") + "\n").str();
    text = rest;
  }
  return lines;
}

}  // namespace adjoin
