#pragma once

namespace cutwater {

/// A member of an intrusive list of `T`s, from which it can leave without knowing the list.
template <class T>
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  void link(Link*& head, T* owner) noexcept {
    owner_ = owner;
    next_ = head;
    from_ = &head;
    if (next_ != nullptr) next_->from_ = &next_;
    head = this;
  }

  /// Does nothing if it is in no list.
  void unlink() noexcept {
    if (from_ == nullptr) return;
    *from_ = next_;
    if (next_ != nullptr) next_->from_ = from_;
    from_ = nullptr;
  }

  T* owner() const noexcept { return owner_; }
  Link* next() const noexcept { return next_; }

 private:
  T* owner_ = nullptr;
  Link* next_ = nullptr;
  Link** from_ = nullptr;
};

}  // namespace cutwater
