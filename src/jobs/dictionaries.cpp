#include "jobs/dictionaries.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/pending_file.h"
#include "io/whole_file.h"

namespace leeward::jobs {
namespace {

void add_recording(nnsc::Learner& learner, const media::Sound& sound, Interval span) {
    media::SoundReader reader(sound);
    const StreamFormat format = reader.format();
    learner.begin_recording(format.sample_rate, format.channels);
    const double start = span.start * format.sample_rate;
    const double end = span.end * format.sample_rate;
    double position = 0;
    for (ConstMatrixView audio; position < end && (audio = reader.read()).columns > 0;) {
        const auto length = static_cast<double>(audio.columns);
        const auto first = static_cast<std::size_t>(std::clamp(start - position, 0.0, length));
        const auto last = static_cast<std::size_t>(std::min(end - position, length));
        learner.push(audio.column_range(first, last - first));
        position += length;
    }
    if (start > 0 && position <= start) {
        throw io::FileError(sound.path, fmt::format("ends at {:.2f} s, before the span starts",
                                                    position / format.sample_rate));
    }
    learner.end_recording();
}

}  // namespace

nnsc::Dictionary learned(const LearnJob& job, const std::vector<media::Sound>& sounds,
                         const io::Observer& observer) {
    nnsc::Learner learner(job.options);
    for (std::size_t i = 0; i < sounds.size(); ++i) {
        observer.progress(0.5 * static_cast<double>(i) / static_cast<double>(sounds.size()));
        io::naming_failures(sounds[i].path, [&] { add_recording(learner, sounds[i], job.span); });
    }
    observer.progress(0.5);
    nnsc::Dictionary dictionary = learner.learn(job.stop, job.seed);
    observer.progress(1);
    return dictionary;
}

void learn(const LearnJob& job, const io::Observer& observer) {
    const std::vector<media::Sound> sounds = sounds_in(job.recordings);
    io::PendingFile output(io::OutputPlan(paths_of(sounds), job.replace), job.output);
    io::write_whole(output, nnsc::serialise(learned(job, sounds, observer)));
}

nnsc::Dictionary load_dictionary(const Path& path) {
    return io::naming_failures(path, [&] {
        return nnsc::parse_dictionary(io::read_whole(path, nnsc::kLargestDictionaryBytes));
    });
}

}  // namespace leeward::jobs
