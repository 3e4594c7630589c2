#include "array/trace/element_reader.hpp"

#include <algorithm>

#include "array/trace/node.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/transfer/transfer.hpp"

namespace cutwater::detail {

std::optional<ElementReader::Source> ElementReader::source_of(Storage& storage, std::size_t offset,
                                                              std::size_t size) {
  Storage* source = &storage;
  if (is_pending(storage)) {
    const Node& node = *version_of(storage);
    if (node.kind != NodeKind::copy || node.bytes != size || node.elements() != 1) return std::nullopt;
    const Input& input = node.inputs()[0];
    if (input.source == nullptr || input.source->is_pending() || !input.source->is_held() ||
        input.dtype != node.dtype || input.read_as != node.dtype)
      return std::nullopt;
    source = input.source->home;
    offset = input.offset;
  }
  const std::size_t start = offset / run_bytes * run_bytes;
  if (source->bytes() <= size || offset - start + size > run_bytes) return std::nullopt;
  const std::optional<Contents> run =
      Contents::of(*source, start, std::min(run_bytes, source->bytes() - start));
  if (!run) return std::nullopt;
  return Source{source, start, offset - start, *run};
}

bool ElementReader::try_read(StreamState& stream, Storage& storage, std::size_t offset,
                             std::span<std::byte> element) {
  std::unique_lock lock(stream.device().lock);
  const std::optional<Source> source = source_of(storage, offset, element.size());
  if (!source || stream.recording() != nullptr) return false;
  auto run = std::ranges::find(runs_, source->tag, &Run::tag);
  if (run == runs_.end()) {
    const Ref<Storage> kept = source->storage->share();
    Run fresh{source->tag};
    lock.unlock();
    download(stream, *kept, source->start, std::span(fresh.bytes).first(fresh.tag.bytes));
    lock.lock();
    // Another thread may have written it meanwhile.
    const std::optional<Source> now = source_of(storage, offset, element.size());
    if (!now || now->tag != fresh.tag) return false;
    run = runs_.begin() + oldest_++ % runs_.size();
    *run = fresh;
  }
  std::copy_n(run->bytes.begin() + source->offset, element.size(), element.begin());
  return true;
}

}  // namespace cutwater::detail
