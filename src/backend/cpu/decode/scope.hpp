#pragma once

#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "backend/cpu/decode/draft.hpp"
#include "backend/cpu/decode/linkage.hpp"

namespace cutwater::backend::cpu {

/// Something in an instruction that the CPU device cannot run. The decoder adds the kernel and the line.
struct Refusal {
  std::string reason;
};

/// What the routines of one program share while they are decoded.
class ProgramScope {
 public:
  explicit ProgramScope(const Linkage& module);

  /// Gives the variable its place in the block's shared memory, on first use.
  Address shared_variable(const ptx::Variable& variable);

  /// The shared memory that CUDA keeps for itself, as for groups of several warps.
  Address reserved_shared();

  /// Has a function of the module decoded too, and gives its address.
  Address require_function(std::size_t index);

  u32 add_site(const ptx::Body& body, const ptx::Instruction& instruction);

  const Linkage& linkage;
  Program program;
  std::vector<const ptx::Function*> functions;  ///< One for each routine, decoded or not yet.

  /// Old PTX may declare registers and local variables outside any function. Each thread has them once, among
  /// its kernel's locals, at these addresses.
  std::unordered_map<const ptx::Variable*, Address> thread_variables;

 private:
  Address add_shared(std::string name, u64 bytes);

  std::unordered_map<const char*, Address> shared_;
  std::map<int, std::shared_ptr<const std::string>> files_;
};

/// What the names in one routine stand for.
class RoutineScope {
 public:
  /// A variable, or one member of a family of registers.
  struct Name {
    const ptx::Variable* variable = nullptr;
    std::size_t member = 0;
  };

  RoutineScope(ProgramScope& outer, const ptx::Function& function, const ptx::Body& body, bool kernel);

  std::optional<Name> find(std::string_view name, int scope) const;
  const ptx::Label& label(std::string_view name, int scope) const;
  u32 block_of(const ptx::Label& label) const { return first_label_block_ + (&label - body_.labels.data()); }
  Slot register_of(const Name& name, int component = 0);

  /// The parameter's place, if the variable is one of the kernel's.
  const Area* kernel_parameter(const ptx::Variable& variable) const;

  /// The index of the variable among the routine's locals. It gets its place on first use.
  u32 local_of(const ptx::Variable& variable);
  u32 add_local(std::string name, u64 bytes, u64 alignment);
  Slot address_of_local(u32 index);

  /// The address of a variable within its own space.
  Slot address_of(const ptx::Variable& variable);

  /// Where a register that all the thread's functions share is kept, if it is one.
  std::optional<Address> shared_register(const Name& name, int component) const;

  /// What `alloca` takes from: the local that is its room, and the register with the bytes taken so far.
  struct Stack {
    u32 room;
    Slot used;
  };
  std::optional<Stack> stack;

  /// The carry that `add.cc` sets. A subtraction is `a + ~b + 1`, and sets it where it borrows nothing.
  Slot carry();

  const ptx::Function& function() const { return function_; }

  ProgramScope& program;
  const bool is_kernel;
  Draft draft;
  Routine routine;

 private:
  template <class T>
  using ByScope = std::vector<std::unordered_map<std::string_view, const T*>>;

  const ptx::Function& function_;
  const ptx::Body& body_;
  ByScope<ptx::Variable> variables_;
  ByScope<ptx::Variable> families_;
  ByScope<ptx::Label> labels_;
  u32 first_label_block_;
  std::map<std::tuple<const ptx::Variable*, std::size_t, int>, Slot> registers_;
  std::unordered_map<const ptx::Variable*, u32> locals_;
  std::optional<Slot> carry_;
};

}  // namespace cutwater::backend::cpu
