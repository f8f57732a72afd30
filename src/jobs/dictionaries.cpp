#include "jobs/dictionaries.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/pending_file.h"
#include "io/whole_file.h"
#include "media/media_files.h"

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

nnsc::Dictionary learned(const LearnJob& job, const io::Observer& observer,
                         const std::optional<media::Samples>& samples) {
    const std::vector<Path> files =
        samples ? job.recordings : media::with_folders_opened(job.recordings);
    nnsc::Learner learner(job.options);
    for (std::size_t i = 0; i < files.size(); ++i) {
        observer.progress(0.5 * static_cast<double>(i) / static_cast<double>(files.size()));
        io::naming_failures(files[i], [&] {
            add_recording(learner, {files[i], samples}, job.span);
        });
    }
    observer.progress(0.5);
    nnsc::Dictionary dictionary = learner.learn(job.stop, job.seed);
    observer.progress(1);
    return dictionary;
}

void learn(const LearnJob& job, const io::Observer& observer) {
    const io::OutputPlan plan(media::with_folders_opened(job.recordings), job.replace);
    io::PendingFile output(plan, job.output);
    io::write_whole(output, nnsc::serialise(learned(job, observer)));
}

nnsc::Dictionary load_dictionary(const Path& path) {
    return io::naming_failures(path, [&] {
        return nnsc::parse_dictionary(io::read_whole(path, nnsc::kLargestDictionaryBytes));
    });
}

}  // namespace leeward::jobs
