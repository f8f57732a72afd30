#include "wind/engine.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "dsp/kernels.h"

namespace leeward {
namespace {

constexpr double kAudibleHz = 75;

}  // namespace

Engine::Engine(const Method& method, StreamFormat group, const Marks& marks,
               std::size_t block_frames)
    : marks_(marks),
      sample_rate_(group.sample_rate),
      looks_ahead_(method.blocking().has_value()),
      judges_(method.judges()),
      judged_bins_(method.judged_bins()),
      is_field_(group.layout == Layout::kAmbisonic && group.channels > 1),
      stft_(method.framing(), group.sample_rate),
      most_frames_(looks_ahead_ ? block_frames : CausalEstimator::kMostFrames),
      estimator_(method.make_estimator(sizes(), group.channels)),
      channels_(group.channels, fresh_channel()),
      noisy_(most_frames_ * group.channels, sizes().bins, Unset()),
      wind_(noisy_.rows(), noisy_.columns(), Unset()),
      noisy_energies_(noisy_.rows()),
      judgements_(noisy_.rows()),
      open_(noisy_.rows()),
      offsets_(most_frames_),
      samples_(RealFft::kMostFrames * sizes().hop + sizes().overlap()),
      tails_(group.channels, sizes().overlap()) {
    if (judges_ && group.channels > 2 && !is_field_) {  // the network itself sees both of a pair
        directions_.emplace(group.channels, sizes().bins);
    }
}

void Engine::reset() noexcept {
    estimator_->reset();
    std::ranges::fill(channels_, fresh_channel());
    std::ranges::fill(tails_.values(), 0.0F);
    if (directions_) {
        directions_->reset();
    }
    blend_.reset();
}

Spectra Engine::frames_of(Spectrogram& rows, std::size_t channel, std::size_t first,
                          std::size_t count) {
    return {rows[first * channels_.size() + channel].data(), count, rows.columns(),
            channels_.size() * rows.columns()};
}

/// The part of the input, of `length`, that `count` samples from the start of frame t cover.
Overlap Engine::samples_of(Frames frames, std::size_t t, std::size_t count,
                           std::size_t length) const {
    return {frames.start + static_cast<std::ptrdiff_t>(t * sizes().hop), count, length};
}

void Engine::analyse(ConstMatrixView input, Frames frames) noexcept {
    const std::size_t last_hop = sizes().overlap() / sizes().hop;
    for (std::size_t c = 0; c < channels_.size(); ++c) {
        Offset& offset = channels_[c].offset;
        for (std::size_t t = 0; t < frames.count; ++t) {
            const Overlap newest = samples_of(frames, t + last_hop, sizes().hop, input.columns);
            const float sum = kernels::sum(input[c].subspan(newest.first, newest.size));
            if (sum != 0) {  // digital silence has no offset
                offset.add(sum / static_cast<double>(newest.size));
            }
            // A block knows its offset only at its end, so until then this says where it applies.
            const bool applies = sum != 0 || newest.size == 0;
            offsets_[t] = !applies ? 0 : looks_ahead_ ? 1 : offset.value();
        }
        if (looks_ahead_) {
            std::ranges::for_each(offsets_, [value = offset.value()](float& x) { x *= value; });
        }
        for (std::size_t first = 0; first < frames.count; first += RealFft::kMostFrames) {
            const Spectra some =
                frames_of(noisy_, c, first, std::min(RealFft::kMostFrames, frames.count - first));
            stft_.analyse(input[c], some,
                          frames.start + static_cast<std::ptrdiff_t>(first * sizes().hop),
                          std::span(offsets_).subspan(first));
            for (std::size_t t = 0; t < some.rows; ++t) {  // while they are in the cache
                noisy_energies_[(first + t) * channels_.size() + c] = audible_energy(some[t]);
            }
        }
    }
}

void Engine::decide(Frames frames, std::size_t length, float threshold) noexcept {
    const std::size_t stride = channels_.size();
    const auto passes = [&](Gate& gate, std::size_t row) {
        return !judges_ || gate.next(judgements_[row].presence - threshold);
    };
    for (std::size_t c = 0; c < stride; ++c) {
        for (std::size_t t = 0; t < frames.count; ++t) {
            open_[t * stride + c] = passes(channels_[c].gate, t * stride + c) ? 1 : 0;
        }
        Gate backwards(true);
        for (std::size_t t = frames.count; looks_ahead_ && t-- > 0;) {
            open_[t * stride + c] |= passes(backwards, t * stride + c) ? 1U : 0U;
        }
    }
    for (std::size_t t = 0; t < frames.count; ++t) {
        const Overlap covered = samples_of(frames, t, sizes().window, length);
        const auto first = static_cast<double>(frames.origin + covered.first);
        const bool allowed = marks_.allow(
            {first / sample_rate_, (first + static_cast<double>(covered.size)) / sample_rate_});
        for (std::size_t row = t * stride; row < (t + 1) * stride; ++row) {
            open_[row] &= allowed && judgements_[row].has_wind ? 1U : 0U;
        }
    }
}

void Engine::finish_wind(std::size_t frames) noexcept {
    const std::size_t stride = channels_.size();
    for (std::size_t first = 0; first < frames * stride; first += stride) {
        for (std::size_t c = 0; c < stride; ++c) {
            const std::size_t row = first + c;
            if (judges_) {
                channels_[c].finisher.listen(noisy_[row]);
            }
            if (open_[row] == 0) {
                std::ranges::fill(wind_[row], 0.0F);
            } else if (judges_) {
                channels_[c].finisher.finish(noisy_[row], wind_[row]);
            }
        }
        const Spectra noisy = noisy_.view().row_range(first, stride);
        const Spectra wind = wind_.view().row_range(first, stride);
        const std::span<std::uint8_t> open = std::span(open_).subspan(first, stride);
        if (directions_) {
            directions_->keep(noisy, wind, open);
        } else if (is_field_ && std::ranges::max(open) != 0) {
            share_one_gain(noisy, wind);
            std::ranges::fill(open, 1);
        }
    }
}

float Engine::audible_energy(std::span<const std::complex<float>> frame) const noexcept {
    return kernels::energy(frame.subspan(std::lround(kAudibleHz / sizes().bin_hz)));
}

Energies Engine::energies(std::size_t row) const noexcept {
    const double all = noisy_energies_[row];
    if (open_[row] == 0) {
        return {.rest = all};
    }
    const double wind = judges_ ? all / (1 + std::exp(-judgements_[row].share))
                                : std::min<double>(audible_energy(wind_[row]), all);
    return {.wind = wind, .rest = all - wind};
}

void Engine::play(std::size_t channel, std::span<const float> input, Frames frames, Blend wanted,
                  std::span<float> output, std::span<Hop> hops) noexcept {
    const std::size_t hop = sizes().hop;
    const std::size_t stride = channels_.size();
    const std::span<float> tail = tails_[channel];
    std::size_t& hops_to_go = channels_[channel].hops_to_go;
    Blend blend = *blend_;
    for (std::size_t first = 0; first < frames.count; first += RealFft::kMostFrames) {
        const std::size_t count = std::min(RealFft::kMostFrames, frames.count - first);
        bool has_wind = false;
        for (std::size_t t = first; t < first + count; ++t) {
            has_wind = has_wind || open_[t * stride + channel] != 0;
        }
        has_wind = has_wind && (blend_->at(1) != 0 || wanted[1] != 0);
        const bool is_covered = has_wind || hops_to_go > 0;
        if (is_covered) {
            std::fill_n(std::ranges::copy(tail, samples_.begin()).out, count * hop, 0.0F);
            if (has_wind) {
                stft_.synthesise(frames_of(wind_, channel, first, count), samples_);
            }
            std::copy_n(&samples_[count * hop], tail.size(), tail.begin());
        }

        for (std::size_t t = first; t < first + count; ++t) {
            const std::size_t row = t * stride + channel;
            hops_to_go = open_[row] != 0 ? sizes().window / hop : hops_to_go;
            const bool open = hops_to_go > 0;
            hops_to_go -= open ? 1 : 0;
            const bool changed = blend != wanted || blend[0] != 1 || (open && blend[1] != 0);
            hops[t] += {open, changed, energies(row)};

            const Overlap part = samples_of(frames, t, hop, output.size());
            const std::span<const float> in = input.subspan(part.first, part.size);
            const std::span<float> out = output.subspan(part.first, part.size);
            const std::span<float> wind(&samples_[(t - first) * hop + part.skipped], part.size);
            if (!changed) {
                std::ranges::copy(in, out.begin());
                continue;
            }
            if (!is_covered) {
                std::ranges::fill(wind, 0.0F);
            }
            const Blend step{(wanted[0] - blend[0]) / static_cast<float>(hop),
                             (wanted[1] - blend[1]) / static_cast<float>(hop)};
            for (int i = 0; i < std::ssize(out); ++i) {
                const auto steps = static_cast<float>(i);
                out[i] =
                    (blend[0] + steps * step[0]) * in[i] + (blend[1] + steps * step[1]) * wind[i];
            }
            blend = wanted;
        }
    }
}

void Engine::process(ConstMatrixView input, Frames frames, const Settings& settings,
                     MatrixView output, std::span<Hop> hops) {
    const float depth = settings.depth();
    const Blend wanted = settings.listen_to_removed ? Blend{0, depth} : Blend{1, -depth};
    const float threshold = marks_.overrule_the_gate() ? -std::numeric_limits<float>::infinity()
                                                       : Gate::threshold(settings.sensitivity);
    const std::size_t context = directions_ ? 0 : frames.context;  // they learn from its wind
    blend_ = blend_.value_or(wanted);
    for (std::size_t done = 0; done < frames.count; done += most_frames_) {
        const Frames some{frames.start + static_cast<std::ptrdiff_t>(done * sizes().hop),
                          std::min(most_frames_, frames.count - done), frames.origin};
        const std::size_t rows = some.count * channels_.size();
        const bool wants_wind = !judges_ || blend_->at(1) != 0 || depth != 0;
        const Spectra wind = wind_.view().row_range(0, wants_wind ? rows : 0);
        if (!judges_) {
            std::fill_n(wind.data, wind.rows * wind.columns, 0.0F);
        }
        analyse(input, some);
        estimator_->estimate({noisy_.view().row_range(0, rows), wind,
                              std::span(judgements_).first(rows),
                              threshold + channels_[0].gate.doubt(), context});
        decide(some, input.columns, threshold);
        if (wants_wind) {
            finish_wind(some.count);
        }
        std::ranges::fill(hops.subspan(done, some.count), Hop());
        for (std::size_t c = 0; c < channels_.size(); ++c) {
            play(c, input[c], some, wanted, output[c], hops.subspan(done));
        }
        blend_ = wanted;
    }
}

}  // namespace leeward
