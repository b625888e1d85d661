#include "transpiler/analysis/digits.h"

#include <deque>
#include <numeric>

namespace adjoin {
namespace {

/// What one numeral has at one place value.
struct Entry {
  Polynomial value;
  std::optional<Polynomial> most = Polynomial();
};

struct Column {
  Polynomial factor;
  std::vector<Entry> entries;  // For each numeral.
  Value* identity = nullptr;
};

/// Looks for an order of the columns in which each outweighs all before it.
class Decoder {
 public:
  Decoder(llvm::ArrayRef<Numeral> numerals, const Digits& digits)
      : numerals_(numerals), digits_(digits) {}

  std::set<Value*> run() {
    std::vector<Polynomial> rests;
    for (std::size_t i = 0; i < numerals_.size(); ++i)
      if (!add_digits(i, rests.emplace_back(numerals_[i].sum))) return {};
    constexpr std::size_t most_columns = 12;
    add_offsets(rests);
    if (columns_.size() > most_columns) return {};
    std::set<Value*> found;
    for (const Column& column : columns_) {
      if (!column.identity) continue;
      const auto is_alone = [&](const Entry& entry) {
        return entry.value == Polynomial::single(column.identity);
      };
      if (llvm::all_of(column.entries, is_alone)) found.insert(column.identity);
    }
    std::vector<Runs> runs;
    for (const Numeral& numeral : numerals_) runs.push_back({{Polynomial(numeral.width - 1)}, {}});
    return order(0, runs) ? found : std::set<Value*>();
  }

 private:
  /// The last few columns taken, as one number that a fact may bound.
  struct Run {
    Polynomial before;  // The most that the earlier columns add up to.
    Polynomial unit;
    Polynomial sum;
  };
  struct Runs {
    std::vector<Polynomial> spans;  // Each bounds the sum of all columns taken.
    std::vector<Run> open;
  };

  bool varies(const Polynomial& p) const {
    return p.mentions([&](Value* value) { return digits_.contains(value); });
  }

  Column& column(const Polynomial& factor) {
    for (Column& known : columns_)
      if (known.factor == factor) return known;
    return columns_.emplace_back(Column{factor, std::vector<Entry>(numerals_.size())});
  }

  bool add_digits(std::size_t i, Polynomial& rest) {
    for (const auto& [value, digit] : digits_) {
      const auto parts = rest.split(value);
      if (!parts || varies(parts->first)) return false;
      if (parts->first.is_zero()) continue;
      Column& place = column(parts->first);
      Entry& entry = place.entries[i];
      entry.value = entry.value + Polynomial::single(value);
      entry.most =
          entry.most && digit.most ? std::optional(*entry.most + *digit.most) : std::nullopt;
      if (digit.identifies) place.identity = value;
      rest = parts->second;
    }
    return true;
  }

  /// Where the numerals differ by a fixed term, as `x[i]` and `x[n + i]` do, that is a digit too.
  void add_offsets(llvm::ArrayRef<Polynomial> rests) {
    std::set<Polynomial::Product> products;
    for (const Polynomial& rest : rests) {
      const Polynomial gap = rest - rests[0];
      for (const auto& term : gap.terms()) products.insert(term.first);
    }
    for (const Polynomial::Product& product : products) {
      std::vector<std::int64_t> amounts;
      for (const Polynomial& rest : rests)
        amounts.push_back(rest.terms().contains(product) ? rest.terms().at(product) : 0);
      const std::int64_t least = *llvm::min_element(amounts);
      std::int64_t unit = 0;
      for (const std::int64_t amount : amounts) unit = std::gcd(unit, amount - least);
      Polynomial factor(unit);
      for (Value* part : product) factor = factor * Polynomial::single(part);
      for (const auto& [entry, amount] : llvm::zip(column(factor).entries, amounts)) {
        const Polynomial digit((amount - least) / unit);
        entry.value = entry.value + digit;
        if (entry.most) entry.most = *entry.most + digit;
      }
    }
  }

  /// Takes `column` next, in one numeral, if it outweighs what has been taken.
  std::optional<Runs> take(const Column& column, std::size_t i, const Runs& runs) const {
    const Entry& entry = column.entries[i];
    Runs next{{}, runs.open};
    for (const Polynomial& span : runs.spans) {
      if (!is_non_negative(column.factor - Polynomial(1) - span)) continue;
      next.open.push_back({span, column.factor, {}});
      if (entry.most) next.spans.push_back(span + column.factor * *entry.most);
    }
    if (next.open.size() == runs.open.size()) return std::nullopt;
    for (Run& run : next.open) {
      run.sum = run.sum + column.factor * entry.value;
      for (const Polynomial& fact : numerals_[i].facts) {
        const Polynomial most = run.before + run.sum + run.unit * fact;
        if (!varies(most) && !llvm::is_contained(next.spans, most)) next.spans.push_back(most);
      }
    }
    return next;
  }

  bool order(unsigned taken, llvm::ArrayRef<Runs> runs) const {
    for (const auto& [number, column] : llvm::enumerate(columns_)) {
      if ((taken >> number & 1) != 0) continue;
      std::vector<Runs> next;
      for (const auto& [i, own] : llvm::enumerate(runs))
        if (auto longer = take(column, i, own)) next.push_back(std::move(*longer));
      if (next.size() == runs.size() && order(taken | 1U << number, next)) return true;
    }
    return taken + 1 == 1U << columns_.size();
  }

  llvm::ArrayRef<Numeral> numerals_;
  const Digits& digits_;
  std::deque<Column> columns_;
};

}  // namespace

std::set<Value*> recoverable_digits(llvm::ArrayRef<Numeral> numerals, const Digits& digits) {
  std::set<Value*> found = Decoder(numerals, digits).run();
  if (!found.empty()) return found;
  std::vector<Numeral> mirrored(numerals);  // As for `x[n - 1 - i]`.
  for (Numeral& numeral : mirrored) numeral.sum = Polynomial(1 - numeral.width) - numeral.sum;
  return Decoder(mirrored, digits).run();
}

}  // namespace adjoin
