#include "media/byte_stream.h"

#include <fmt/format.h>

#include <limits>

#include "splice/flac.h"
#include "splice/mxf.h"
#include "splice/ogg.h"
#include "splice/tags.h"

namespace leeward::media {
namespace {

constexpr int kBufferBytes = 32768;

}  // namespace

ByteStream::ByteStream(const Path& path, bool hide_last_tags)
    : file_(io::File::to_read(path)),
      is_file_(io::is_sized_file(path)),
      end_(is_file_ ? file_.size() : std::numeric_limits<std::int64_t>::max()) {
    if (is_file_) {
        io::naming_failures(path, [&] { inspect_file(hide_last_tags); });
    } else {
        read_ahead(kBufferBytes);
        wave_ = splice::inspect_piped_wave(splice::Source(ahead_));
    }
    if (wave_ || movie_) {
        repairs_ = wave_ ? wave_->repairs : movie_->repairs;
    }
    const auto read = [](void* opaque, std::uint8_t* bytes, int size) {
        auto& stream = *static_cast<ByteStream*>(opaque);
        try {
            const std::size_t count =
                stream.read({reinterpret_cast<char*>(bytes), static_cast<std::size_t>(size)});
            return count > 0 ? static_cast<int>(count) : AVERROR_EOF;
        } catch (...) {
            stream.failure_ = std::current_exception();
            return AVERROR(EIO);
        }
    };
    const auto seek = [](void* opaque, std::int64_t offset, int whence) -> std::int64_t {
        auto& stream = *static_cast<ByteStream*>(opaque);
        if (whence == AVSEEK_SIZE) {
            return stream.end_;
        }
        return whence == SEEK_SET && offset >= 0 ? stream.position_ = offset : AVERROR(EINVAL);
    };
    capture_log();
    auto* buffer = static_cast<std::uint8_t*>(av_malloc(kBufferBytes));
    if (buffer != nullptr) {
        io_ = avio_alloc_context(buffer, kBufferBytes, 0, this, read, nullptr,
                                 is_file_ ? +seek : nullptr);
    }
    if (io_ == nullptr) {
        av_free(buffer);
        throw std::bad_alloc();
    }
}

ByteStream::~ByteStream() {
    av_free(io_->buffer);
    avio_context_free(&io_);
}

void ByteStream::inspect_file(bool hide_last_tags) {
    const splice::Source source(file_);
    splice::check_mxf(source);
    if ((wave_ = splice::inspect_wave(source))) {
        end_ = wave_->endless && wave_->samples ? wave_->samples->end() : end_;
        return;
    }
    // In these two, FFmpeg takes such tags for damage.
    const bool is_strict = splice::is_flac(source) || splice::find_ogg_pages(source).streams > 0;
    movie_ = splice::inspect_movie(source);
    if (is_strict || (hide_last_tags && !movie_)) {
        end_ = splice::between_tags(source).end();
    }
}

double ByteStream::progress() const {
    return is_file_ && end_ > 0
               ? std::min(1.0, static_cast<double>(position_) / static_cast<double>(end_))
               : 0;
}

void ByteStream::rethrow() const {
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void ByteStream::read_ahead(std::int64_t bytes) {
    for (std::size_t count = 1; std::ssize(ahead_) < bytes && count > 0;) {
        const std::size_t held = ahead_.size();
        ahead_.resize(static_cast<std::size_t>(bytes));
        count = file_.read(std::span(ahead_).subspan(held));
        ahead_.resize(held + count);
    }
}

std::size_t ByteStream::read(std::span<char> bytes) {
    bytes = bytes.first(std::clamp<std::int64_t>(end_ - position_, 0, std::ssize(bytes)));
    if (is_file_) {
        file_.read_at(position_, bytes);
    } else if (!bytes.empty()) {
        bytes = bytes.first(read_pipe(bytes));
    }
    for (const splice::Edit& repair : repairs_) {
        const std::int64_t first = std::max(position_, repair.old.offset);
        const std::int64_t last = std::min(position_ + std::ssize(bytes), repair.old.end());
        if (first < last) {
            repair.bytes.copy(&bytes[first - position_], last - first, first - repair.old.offset);
        }
    }
    position_ += std::ssize(bytes);
    return bytes.size();
}

/// A WAV's header is made endless, so where its count runs out this must say if the samples do.
std::size_t ByteStream::read_pipe(std::span<char> bytes) {
    const std::int64_t counted = wave_ && wave_->samples ? wave_->samples->end() - position_ : -1;
    if (counted == 0) {
        read_ahead(splice::kBytesThatTell);
        if (!splice::are_more_samples(ahead_, wave_->declared_end - position_)) {
            end_ = position_;
            return 0;
        }
    } else if (counted > 0) {
        bytes = bytes.first(
            static_cast<std::size_t>(std::min<std::int64_t>(counted, std::ssize(bytes))));
    }
    const std::size_t count =
        ahead_.empty() ? file_.read(bytes) : ahead_.copy(bytes.data(), bytes.size());
    ahead_.erase(0, count);
    if (count == 0 && counted > 1) {
        throw FileError(file_.name(), fmt::format("is truncated: it has {} of {} bytes", position_,
                                                  position_ + counted));
    }
    return count;
}

}  // namespace leeward::media
