#include "transpiler/derive/map_driver.h"

#include "transpiler/derive/check_arguments.h"
#include "transpiler/derive/entry.h"
#include "transpiler/derive/nesting.h"
#include "transpiler/derive/objects.h"
#include "transpiler/ir/clone.h"
#include "transpiler/threads/passes.h"

namespace adjoin {
namespace {

/// A local for one call alone, as the primal may change what it takes by value.
Value* fresh_object(const Builder& builder, const Type* type, const std::string& name,
                    const Request& request) {
  if (!can_copy(type)) {
    throw InputError(request.location,
                     "a map cannot copy '" + name + "' of type '" + type->name + "' for each call",
                     {{nullptr, "use a reference parameter for it, or a plain struct or vector"}});
  }
  return builder.local(type, name, true);
}

}  // namespace

void build_map(Program& program, const Request& request) {
  Function& root = program.root();
  Function& primal = import_function(program, *request.primal);
  root.comment = "Calls `" + request.primal_name + "` for each of `" + root.body.argument(0)->name +
                 "` inputs.";
  Builder builder(root.body);
  builder.location = request.location;
  Value* count = root.body.argument(0);
  const auto is_stacked = [&](std::size_t i) {
    return request.parameters[i].role == RequestedParameter::Role::Listed;
  };

  // Lengths use only the shared parameters.
  Values shared;
  for (std::size_t i = 0; i < request.parameters.size(); ++i)
    shared.push_back(is_stacked(i) ? zero(primal.body.argument(i)->type)
                                   : root.body.argument(i + 1));
  Values strides;
  llvm::SmallVector<Extent> extents;
  for (std::size_t i = 0; i < request.parameters.size(); ++i) {
    Value* length = stated_length(program, request, shared, i, builder.position());
    strides.push_back(builder.cast(length ? length : constant(int_type(), 1), long_type()));
    Value* total =
        is_stacked(i) ? builder.mul(builder.cast(count, long_type()), strides[i]) : nullptr;
    extents.push_back({root.body.argument(i + 1), total});
  }
  const bool stacks_results = request.result.role == RequestedParameter::Role::Listed;
  Value* results = stacks_results ? root.body.arguments.back().get() : nullptr;
  if (results) extents.push_back({results, count});

  const auto call_once = [&](const Builder& body, Value* k) {
    Values arguments;
    for (std::size_t i = 0; i < request.parameters.size(); ++i) {
      const Value* parameter = primal.body.argument(i);
      Value* argument = root.body.argument(i + 1);
      if (is_stacked(i))
        argument = body.offset(argument, request.parameters[i].length
                                             ? body.mul(body.cast(k, long_type()), strides[i])
                                             : k);
      if (!same_shape(argument->type, parameter->type)) argument = body.load(argument);
      if (primal.parameters[i].passing == Parameter::Passing::Object) {
        Value* copy = fresh_object(body, parameter->pointee(), parameter->name, request);
        copy_object(body, copy, std::exchange(argument, copy));
      }
      arguments.push_back(argument);
    }
    const bool builds_result = primal.parameters.size() > arguments.size();
    if (builds_result)
      arguments.push_back(fresh_object(body, request.result_type, "result", request));
    const Op* call = body.call(primal, arguments);
    if (!results) return;
    if (builds_result)
      move_object(body, body.offset(results, k), arguments.back());
    else
      body.store(body.offset(results, k), call->result());
  };
  Op* loop = builder.repeat(count, call_once, "k");
  if (request.target == Target::Host && request.is_macro("_OPENMP")) {
    Values stacked;
    for (std::size_t i = 0; i < request.parameters.size(); ++i)
      if (is_stacked(i)) stacked.push_back(root.body.argument(i + 1));
    if (results) stacked.push_back(results);
    drop_needless_checks(program);
    share_map(program, *loop, stacked);
  }
  check_separation(program, extents, builder.at(loop));
}

}  // namespace adjoin
