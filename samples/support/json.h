// The samples' output for programs to read.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

namespace samples {

/// One JSON object of numbers and flat arrays, with enough digits to read each back exactly.
class JsonObject {
 public:
  /// `value` is a float, a double, or a vector of either. `name` is not escaped.
  template <class T>
  JsonObject& add(const std::string& name, const T& value) {
    members_ += (members_.empty() ? "\"" : ", \"") + name + "\": ";
    append(value);
    return *this;
  }

  void print() const { std::printf("{%s}\n", members_.c_str()); }

 private:
  template <class T>
  void append(T number) {
    char text[32] = "null";  // JSON has no infinity or NaN.
    if (std::isfinite(number))
      std::snprintf(text, sizeof text, "%.*g", std::numeric_limits<T>::max_digits10,
                    double(number));
    members_ += text;
  }

  template <class T>
  void append(const std::vector<T>& numbers) {
    members_ += '[';
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (i > 0) members_ += ", ";
      append(numbers[i]);
    }
    members_ += ']';
  }

  std::string members_;
};

}  // namespace samples
