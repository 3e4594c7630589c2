// Building, changing and replaying graphs.

#include <algorithm>
#include <thread>

#include "stand_ins/calls/descriptions.hpp"
#include "stand_ins/calls/entry.hpp"

namespace cutwater::stand_in {
namespace {

using Nodes = const Handle<Node>*;

void create_graph(Handle<Graph>* result) { required(result) = add(Graph{})->handle; }

void destroy_graph(Handle<Graph> handle) {
  for (const std::shared_ptr<Node>& node : get(handle)->nodes) destroy(node->handle);
  destroy(handle);
}

void clone_graph(Handle<Graph>* result, Handle<Graph> original) {
  Graph clone{.held = get(original)->held};
  std::map<Handle<Node>, Handle<Node>> twins;
  for (Node& node : get(original)->in_order()) {
    for (Handle<Node>& earlier : node.after) earlier = twins[earlier];
    twins[node.handle] = clone.add_node(node.work, node.after);
  }
  required(result) = add(std::move(clone))->handle;
}

Executable instance_of(Handle<Graph> graph) { return {get(graph)->in_order(), get(graph)->held}; }

// What each kind of node does.

template <class Description>
Work described(const Description* description) {
  return work_of(required(description).resolved());
}

Work nothing() { return {}; }
Work child_graph(Handle<Graph> graph) { return instance_of(graph).as_work(); }

Work linear(Address target, Address source, std::size_t bytes, Direction direction) {
  return work_of(linear_copy(target, source, bytes, direction));
}

template <auto make>
struct NodeCalls;

template <class... Parameters, Work (*make)(Parameters...)>
struct NodeCalls<make> {
  static void add(Handle<Node>* result, Handle<Graph> graph, Nodes after, std::size_t count,
                  Parameters... arguments) {
    required(result) = get(graph)->add_node(make(arguments...), {after, count});
  }

  static void set(Handle<Node> node, Parameters... arguments) { get(node)->work = make(arguments...); }

  static void set_in(Handle<Executable> executable, Handle<Node> node, Parameters... arguments) {
    std::vector<Node>& nodes = get(executable)->nodes;
    const auto own = std::ranges::find(nodes, node, &Node::handle);
    if (own == nodes.end())
      refuse(Status::invalid_value, "The node is not of the graph that was instantiated.");
    own->work = make(arguments...);
  }
};

void add_edges(Handle<Graph> graph, Nodes from, Nodes to, std::size_t count) {
  get(graph);
  for (std::size_t i = 0; i < count; ++i) get(to[i])->after.push_back(get(from[i])->handle);
}

void add_typed_edges(Handle<Graph> graph, Nodes from, Nodes to, const void* /*types*/, std::size_t count) {
  add_edges(graph, from, to, count);
}

void list_nodes(Handle<Graph> graph, Handle<Node>* result, std::size_t* count) {
  const std::vector<std::shared_ptr<Node>>& nodes = get(graph)->nodes;
  for (std::size_t i = 0; result != nullptr && i < required(count); ++i)
    result[i] = i < nodes.size() ? nodes[i]->handle : Handle<Node>{};
  required(count) = result != nullptr ? std::min(*count, nodes.size()) : nodes.size();
}

void give_node_type(Handle<Node> node, WorkType* type) { required(type) = get(node)->work.type; }

void instantiate(Handle<Executable>* result, Handle<Graph> graph) {
  required(result) = add(instance_of(graph))->handle;
}

/// `CUDA_GRAPH_INSTANTIATE_PARAMS`.
struct Instantiation {
  std::uint64_t flags;
  Handle<Stream> upload;
  Handle<Node> culprit;
  int outcome;
};

void instantiate_with(Handle<Executable>* result, Handle<Graph> graph, Instantiation* how) {
  instantiate(result, graph);
  required(how).culprit = {};
  how->outcome = 0;
}

/// `CUgraphExecUpdateResultInfo`.
struct UpdateOutcome {
  int code;
  Handle<Node> culprit;
  Handle<Node> culprits_source;
};

void update_executable(Handle<Executable> handle, Handle<Graph> graph, UpdateOutcome* outcome) {
  constexpr int topology_changed = 2;
  Executable& executable = *get(handle);
  const Executable fresh = instance_of(graph);
  const bool is_alike = std::ranges::equal(executable.nodes, fresh.nodes, [](const Node& a, const Node& b) {
    return a.work.type == b.work.type && a.after.size() == b.after.size();
  });
  give_if_wanted(outcome, {is_alike ? 0 : topology_changed});
  if (!is_alike) answer(Status::graph_update_failure);
  for (std::size_t i = 0; i < fresh.nodes.size(); ++i) executable.nodes[i].work = fresh.nodes[i].work;
  executable.held = fresh.held;
}

void replay(Handle<Executable> executable, Handle<Stream> stream) {
  stream_of(stream)->submit(get(executable)->as_work());
}

/// Its destructor runs once neither the program nor a graph holds it, on a thread of its own.
struct UserObject {
  static constexpr const char* noun = "user object";

  std::shared_ptr<void> life;
  unsigned retains = 0;
  Handle<UserObject> handle;
};

void create_user_object(Handle<UserObject>* result, void* data, void (*destructor)(void*), unsigned retains) {
  const auto end = [destructor = &required(destructor)](void* own) { std::thread(destructor, own).detach(); };
  required(result) = add(UserObject{{data, end}, retains})->handle;
}

void retain_user_object(Handle<UserObject> object, unsigned count) { get(object)->retains += count; }

void release_user_object(Handle<UserObject> object, unsigned count) {
  unsigned& retains = get(object)->retains;
  retains -= std::min(retains, count);
  if (retains == 0) destroy(object);
}

void give_to_graph(Handle<Graph> graph, Handle<UserObject> object, unsigned count, unsigned moves) {
  get(graph)->held.push_back(get(object)->life);
  if (moves != 0) release_user_object(object, count);
}

}  // namespace

CUTWATER_BOTH(cuGraphCreate, cudaGraphCreate, create_graph);
CUTWATER_BOTH(cuGraphDestroy, cudaGraphDestroy, destroy_graph);
CUTWATER_BOTH(cuGraphClone, cudaGraphClone, clone_graph);

#define CUTWATER_NODE(prefix, face, kind, suffix, make)                              \
  CUTWATER_##face(prefix##GraphAdd##kind##Node##suffix, NodeCalls<make>::add);       \
  CUTWATER_##face(prefix##Graph##kind##NodeSetParams##suffix, NodeCalls<make>::set); \
  CUTWATER_##face(prefix##GraphExec##kind##NodeSetParams##suffix, NodeCalls<make>::set_in)

CUTWATER_NODE(cu, DRIVER, Kernel, , described<NodeLaunch>);
CUTWATER_NODE(cu, DRIVER, Kernel, _v2, described<NodeLaunch>);
CUTWATER_NODE(cu, DRIVER, Memcpy, , described<DriverCopy>);
CUTWATER_NODE(cu, DRIVER, Memset, , described<NodeFill>);
CUTWATER_NODE(cu, DRIVER, Host, , described<NodeCallback>);
CUTWATER_NODE(cuda, RUNTIME, Kernel, , described<NodeLaunch>);
CUTWATER_NODE(cuda, RUNTIME, Memcpy, , described<RuntimeCopy>);
CUTWATER_NODE(cuda, RUNTIME, Memcpy, 1D, linear);
CUTWATER_NODE(cuda, RUNTIME, Memset, , described<NodeFill>);
CUTWATER_NODE(cuda, RUNTIME, Host, , described<NodeCallback>);
CUTWATER_BOTH(cuGraphAddEmptyNode, cudaGraphAddEmptyNode, NodeCalls<nothing>::add);
CUTWATER_BOTH(cuGraphAddChildGraphNode, cudaGraphAddChildGraphNode, NodeCalls<child_graph>::add);
CUTWATER_DRIVER(cuGraphAddDependencies, add_edges);
CUTWATER_BOTH(cuGraphAddDependencies_v2, cudaGraphAddDependencies, add_typed_edges);
CUTWATER_BOTH(cuGraphGetNodes, cudaGraphGetNodes, list_nodes);
CUTWATER_BOTH(cuGraphNodeGetType, cudaGraphNodeGetType, give_node_type);

CUTWATER_BOTH(cuGraphInstantiate, cudaGraphInstantiate, instantiate);
CUTWATER_DRIVER(cuGraphInstantiate_v2, instantiate);
CUTWATER_BOTH(cuGraphInstantiateWithFlags, cudaGraphInstantiateWithFlags, instantiate);
CUTWATER_BOTH_ON_STREAM(cuGraphInstantiateWithParams, cudaGraphInstantiateWithParams, instantiate_with);
CUTWATER_BOTH(cuGraphExecUpdate_v2, cudaGraphExecUpdate, update_executable);
CUTWATER_BOTH(cuGraphExecDestroy, cudaGraphExecDestroy, destroy<Executable>);
CUTWATER_BOTH_ON_STREAM(cuGraphUpload, cudaGraphUpload, do_nothing);
CUTWATER_BOTH_ON_STREAM(cuGraphLaunch, cudaGraphLaunch, replay);
CUTWATER_BOTH(cuDeviceGraphMemTrim, cudaDeviceGraphMemTrim, do_nothing);

CUTWATER_BOTH(cuUserObjectCreate, cudaUserObjectCreate, create_user_object);
CUTWATER_BOTH(cuUserObjectRetain, cudaUserObjectRetain, retain_user_object);
CUTWATER_BOTH(cuUserObjectRelease, cudaUserObjectRelease, release_user_object);
CUTWATER_BOTH(cuGraphRetainUserObject, cudaGraphRetainUserObject, give_to_graph);

}  // namespace cutwater::stand_in
