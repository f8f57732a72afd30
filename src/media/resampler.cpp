#include "media/resampler.h"

#include "media/ffmpeg.h"

namespace leeward::media {

struct Resampler::State {
    Owned<SwrContext> converter;
};

Resampler::Resampler(std::size_t channels, int from_rate, int to_rate) {
    state_ = std::make_unique<State>(State{make_converter(channels, AV_SAMPLE_FMT_FLTP, from_rate,
                                                          AV_SAMPLE_FMT_FLTP, to_rate, kInMemory)});
}

Resampler::~Resampler() = default;

Matrix Resampler::convert(ConstMatrixView audio) {
    const auto samples = static_cast<int>(audio.columns);
    const int room = swr_get_out_samples(state_->converter.get(), samples) + 1;
    Matrix roomy(audio.rows, static_cast<std::size_t>(room));
    std::vector<const std::uint8_t*> from(audio.rows);
    std::vector<std::uint8_t*> to(audio.rows);
    for (std::size_t channel = 0; channel < audio.rows; ++channel) {
        from[channel] = reinterpret_cast<const std::uint8_t*>(audio[channel].data());
        to[channel] = reinterpret_cast<std::uint8_t*>(roomy[channel].data());
    }
    const int count = check(swr_convert(state_->converter.get(), to.data(), room,
                                        samples > 0 ? from.data() : nullptr, samples),
                            kInMemory, "cannot be resampled");
    Matrix result(audio.rows, static_cast<std::size_t>(count));
    copy(roomy.view().column_range(0, result.columns()), result.view());
    return result;
}

}  // namespace leeward::media
