#pragma once

#include <string>
#include <string_view>

namespace leeward::media {

std::string base64(std::string_view bytes);

}  // namespace leeward::media
