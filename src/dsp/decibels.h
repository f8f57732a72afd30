#pragma once

#include <cmath>

namespace leeward {

inline float amplitude_from_db(float db) { return std::pow(10.0F, db / 20); }
inline double power_from_db(double db) { return std::pow(10.0, db / 10); }
inline double db_from_power(double ratio) { return 10 * std::log10(ratio); }

}  // namespace leeward
