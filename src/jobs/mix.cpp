#include "jobs/mix.h"

#include <fmt/format.h>

#include <utility>

#include "dsp/decibels.h"
#include "dsp/levels.h"
#include "io/scratch_file.h"
#include "jobs/noise_library.h"
#include "noise/mixer.h"
#include "noise/tape.h"

namespace leeward::jobs {
namespace {

constexpr float kHighestPeak = 0.99F;

/// The noise for one track. It is the same each time, so it can be measured before it is added.
struct TrackMix {
    NoiseLibrary& library;
    media::Sound input;
    media::TrackInfo track;
    std::uint64_t seed;
    const io::Observer& observer;
    std::shared_ptr<Tape> tape;  ///< Of a lone channel's noise, or null.

    std::unique_ptr<NoiseSource> noise(std::size_t channel) const {
        return library.make(track.format.sample_rate,
                            derive_seed(seed, fmt::format("{}/{}", track.number, channel)),
                            input.path);
    }

    std::unique_ptr<Mixer> mixer(MixGains gains, AudioProcessor::Sink sink) const {
        std::vector<std::unique_ptr<NoiseSource>> noises;
        for (std::size_t channel = 0; channel < track.format.channels; ++channel) {
            noises.push_back(tape ? Tape::play(tape) : noise(channel));
        }
        return std::make_unique<Mixer>(std::move(noises), gains, std::move(sink));
    }

    void rehearse(MixGains gains, AudioProcessor::Sink sink) const {
        const std::unique_ptr<Mixer> rehearsal = mixer(gains, std::move(sink));
        media::SoundReader reader(input, 0, track.number);
        for (ConstMatrixView audio; (audio = reader.read()).columns > 0;) {
            rehearsal->push(audio);
            observer.progress(0);
        }
    }

    MixGains choose_gains(double snr_db) const {
        double signal_energy = 0;
        double noise_energy = 0;
        float signal_peak = 0;
        float noise_peak = 0;
        rehearse({.signal = 0}, [&](const Stretch& stretch) {
            const ConstMatrixView signal = stretch.input;
            const ConstMatrixView noise = stretch.output;
            signal_energy += energy(signal);
            noise_energy += energy(noise);
            signal_peak = std::max(signal_peak, peak(signal));
            noise_peak = std::max(noise_peak, peak(noise));
        });
        if (signal_energy == 0) {
            observer.warn(input.path.string() + ": is silent, so no noise is added");
            return {.noise = 0};
        }
        if (noise_energy == 0) {
            throw io::FileError(input.path,
                                "the stretch of noise drawn for it is silent; try another --seed");
        }
        const MixGains gains{.noise = noise_gain(signal_energy, noise_energy, snr_db)};
        float mixed_peak = 0;
        if (track.clips && signal_peak + gains.noise * noise_peak > 1) {
            rehearse(gains, [&](const Stretch& stretch) {
                mixed_peak = std::max(mixed_peak, peak(stretch.output));
            });
        }
        if (mixed_peak <= 1) {
            return gains;
        }
        const float scale = kHighestPeak / mixed_peak;
        observer.warn(
            fmt::format("{}: the mixture is turned down by {:.1f} dB, so that it does not clip",
                        input.path.string(), -2 * db_from_power(scale)));
        return {scale, scale * gains.noise};
    }
};

}  // namespace

void mix(const media::Sound& sound, const MixOptions& options, bool clips, MatrixView output,
         const io::Observer& observer) {
    NoiseLibrary library(options.noise);
    const TrackMix mix{library,
                       sound,
                       {.format = media::SoundReader(sound).format(), .clips = clips},
                       derive_seed(options.seed, ""),
                       observer};
    mix.rehearse(mix.choose_gains(options.snr_db), [&](const Stretch& stretch) {
        transpose(stretch.output, output);
        output = output.row_range(stretch.output.columns, output.rows - stretch.output.columns);
    });
}

Tally mix(const RewritePaths& paths, const MixOptions& options, const io::Observer& observer) {
    for (const Path& input : paths.inputs) {
        if (io::is_standard_stream(input) || std::filesystem::is_other(input)) {
            throw io::FileError(
                input, "cannot be mixed, since its level is needed first; save it to a file");
        }
    }
    NoiseLibrary library(options.noise);
    const Rewriting rewriting(paths, {library.file()});
    const auto mix_file = [&](std::size_t route, const media::RewriteFiles& files,
                              const io::Observer& watcher) {
        const std::string name = rewriting.routes()[route].name.generic_string();
        const auto make_mixer = [&](const media::TrackInfo& track, AudioProcessor::Sink sink) {
            TrackMix mix{library, {files.input}, track, derive_seed(options.seed, name), watcher};
            // Making the noise takes most of the time, and threads can share only channels.
            if (track.format.channels == 1 && library.file().empty() && files.output.is_file()) {
                mix.tape = std::make_shared<Tape>(
                    mix.noise(0), std::make_unique<io::ScratchFile>(files.output.path()));
            }
            return mix.mixer(mix.choose_gains(options.snr_db), std::move(sink));
        };
        return media::rewrite_audio(files, make_mixer, watcher);
    };
    return tally_of(rewriting.run(mix_file, observer));
}

}  // namespace leeward::jobs
