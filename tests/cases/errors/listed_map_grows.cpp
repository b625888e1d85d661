// The caller's shadow of a map would not gain the entries that the map does.
#include <adjoin/adjoin.h>

#include <map>

void f(std::map<int, double>& m) {
  m[1] = 2 * m.at(0);  // error: entries
}

ADJOIN_REVERSE(f, m)
void f_reverse(std::map<int, double>& m, std::map<int, double>& d_m);
