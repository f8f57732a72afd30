#include <leeward/leeward.h>

#include <string>

#include "offline/cleaner.h"
#include "wind/live_stream.h"
#include "wind/methods/network.h"

struct leeward_stream {
    leeward::LiveStream live;
};

namespace {

static_assert(+LEEWARD_STRENGTH == leeward::kStrength && +LEEWARD_LIMIT == leeward::kLimit &&
              +LEEWARD_LISTEN_TO_REMOVED == leeward::kListenToRemoved &&
              +LEEWARD_SENSITIVITY == leeward::kSensitivity);

thread_local std::string last_error;

template <class Result, class Work>
Result or_else(Result failure, Work work) noexcept {
    try {
        return work();
    } catch (const std::exception& error) {
        last_error = error.what();
        return failure;
    }
}

}  // namespace

const char* leeward_version() { return LEEWARD_VERSION; }

const char* leeward_error() { return last_error.c_str(); }

leeward_stream* leeward_stream_create(int sample_rate, size_t channels) {
    return or_else<leeward_stream*>(nullptr, [&] {
        return new leeward_stream{{sample_rate, channels}};
    });
}

void leeward_stream_destroy(leeward_stream* stream) { delete stream; }

size_t leeward_stream_latency(const leeward_stream* stream) { return stream->live.latency(); }

void leeward_stream_set(leeward_stream* stream, leeward_control control, float value) {
    if (static_cast<std::size_t>(control) < leeward::kControls.size()) {
        stream->live.set(static_cast<leeward::ControlNumber>(control), value);
    }
}

void leeward_stream_process(leeward_stream* stream, const float* const* inputs,
                            float* const* outputs, size_t frames) {
    stream->live.process(inputs, outputs, frames);
}

void leeward_stream_process_interleaved(leeward_stream* stream, const float* input, float* output,
                                        size_t frames) {
    stream->live.process_interleaved(input, output, frames);
}

int leeward_stream_hears_wind(const leeward_stream* stream) {
    return stream->live.hears_wind() ? 1 : 0;
}

void leeward_stream_reset(leeward_stream* stream) { stream->live.reset(); }

int leeward_clean(float* samples, size_t frames, size_t channels, int sample_rate, float strength,
                  float limit_db) {
    return or_else(-1, [&] {
        leeward::Matrix cleaned(frames, channels);
        leeward::clean_interleaved({leeward::make_network_method(false), {strength, limit_db}},
                                   {samples, frames, channels, channels}, sample_rate,
                                   cleaned.view());
        std::ranges::copy(cleaned.values(), samples);
        return 0;
    });
}

ptrdiff_t leeward_detect(const float* samples, size_t frames, size_t channels, int sample_rate,
                         float sensitivity, leeward_gust* gusts, size_t capacity) {
    return or_else<ptrdiff_t>(-1, [&] {
        const auto found = leeward::detect_interleaved(
                               sensitivity, {samples, frames, channels, channels}, sample_rate)
                               .gusts;
        for (size_t i = 0; i < std::min(capacity, found.size()); ++i) {
            gusts[i] = {found[i].time.start, found[i].time.end, found[i].level_db};
        }
        return std::ssize(found);
    });
}
