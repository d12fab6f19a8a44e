/* Deciding which pipelines to compile, and when. Kernels are specialised by the scene's features, and a cold compile
 * takes seconds, so threads of the device work ahead of the dispatches. Where edits are expected, one thread also makes
 * the form with every feature, which stands in after an edit until the exact form is ready. */
#include "base/clock.h"
#include "base/parallel.h"
#include "device/vulkan/context.h"

/* The static functions are called with the lock held. Gives NULL if memory runs out. */
static PipelineSlot *slot_of(Vulkan *vulkan, KernelId kernel, u32 features, Error *error) {
    features = compiled_features(kernel, vulkan->base.expects_many_scenes ? ALL_FEATURES : features);
    PipelineSlot **slot = &vulkan->compiler.slots[kernel];
    while (*slot && (*slot)->features != features) slot = &(*slot)->next;
    if (!*slot && ALLOCATE(*slot, 1, error)) **slot = (PipelineSlot){.kernel = kernel, .features = features};
    return *slot;
}

/* It lets go of the lock meanwhile. */
static bool compile(Vulkan *vulkan, PipelineSlot *slot, Error *error) {
    Compiler *compiler = &vulkan->compiler;
    slot->state = PIPELINE_COMPILING;
    pthread_mutex_unlock(&compiler->lock);
    bool ok = pipeline_create(vulkan, slot->kernel, slot->features, &slot->pipeline, error);
    pthread_mutex_lock(&compiler->lock);
    slot->state = ok ? PIPELINE_READY : PIPELINE_FAILED;
    pthread_cond_broadcast(&compiler->changed);
    return ok;
}

/* The one in that state which has waited longest, or NULL. */
static PipelineSlot *find_waiting(const Compiler *compiler, PipelineState state) {
    PipelineSlot *first = NULL;
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++)
        for (PipelineSlot *slot = compiler->slots[kernel]; slot; slot = slot->next)
            if (slot->state == state && (!first || slot->turn < first->turn)) first = slot;
    return first;
}

static void *work(void *context) {
    Vulkan *vulkan = context;
    Compiler *compiler = &vulkan->compiler;
    Error ignored; /* it shows again if the kernel is dispatched */
    PipelineSlot *slot;
    pthread_mutex_lock(&compiler->lock);
    while (!compiler->stopping) {
        if ((slot = find_waiting(compiler, PIPELINE_WANTED))) {
            compile(vulkan, slot, &ignored);
        } else if (!compiler->compiles_spare && (slot = find_waiting(compiler, PIPELINE_SPARE))) {
            compiler->compiles_spare = true;
            compile(vulkan, slot, &ignored);
            compiler->compiles_spare = false;
        } else {
            pthread_cond_wait(&compiler->changed, &compiler->lock);
        }
    }
    pthread_mutex_unlock(&compiler->lock);
    return NULL;
}

/* With no thread or no memory for it, it waits until it is dispatched. */
static void enqueue(Vulkan *vulkan, KernelId kernel, u32 features, PipelineState state) {
    Compiler *compiler = &vulkan->compiler;
    PipelineSlot *slot = slot_of(vulkan, kernel, features, &(Error){});
    if (!slot || slot->state >= state) return;
    slot->state = state;
    slot->turn = compiler->turns++;
    if (compiler->thread_count < min(parallel_thread_count(), (u32)COMPILER_THREAD_LIMIT) &&
        pthread_create(&compiler->threads[compiler->thread_count], NULL, work, vulkan) == 0)
        compiler->thread_count++;
    pthread_cond_broadcast(&compiler->changed);
}

static bool form_serves(u32 form, u32 features) {
    return !(features & ~form) && (has_flag(form, FORM_IS_GENERAL) || !has_flag(form & ~features, FIXED_FEATURES));
}

/* Without edits only the exact form will do, so that a picture never depends on how fast the compiler was. */
static const Pipeline *find_ready(const Vulkan *vulkan, const PipelineSlot *exact) {
    if (exact->state == PIPELINE_READY) return &exact->pipeline;
    for (const PipelineSlot *slot = vulkan->compiler.slots[exact->kernel]; slot && vulkan->base.expects_edits;
         slot = slot->next)
        if (slot->state == PIPELINE_READY && form_serves(slot->features, exact->features)) return &slot->pipeline;
    return NULL;
}

const Pipeline *compiler_find(Vulkan *vulkan, KernelId kernel, u32 features, Error *error) {
    Compiler *compiler = &vulkan->compiler;
    const Pipeline *pipeline = NULL;
    pthread_mutex_lock(&compiler->lock);
    PipelineSlot *slot = slot_of(vulkan, kernel, features, error);
    while (slot && !(pipeline = find_ready(vulkan, slot))) {
        double start = clock_seconds();
        if (slot->state == PIPELINE_COMPILING)
            pthread_cond_wait(&compiler->changed, &compiler->lock);
        else if (!compile(vulkan, slot, error))
            break;
        vulkan->base.compile_seconds += clock_seconds() - start;
    }
    if (pipeline) {
        slot->dispatched = true;
        enqueue(vulkan, kernel, features, PIPELINE_WANTED);
    }
    pthread_mutex_unlock(&compiler->lock);
    return pipeline;
}

void vulkan_prepare(Device *device, KernelId kernel, u32 features) {
    Vulkan *vulkan = (Vulkan *)device;
    pthread_mutex_lock(&vulkan->compiler.lock);
    enqueue(vulkan, kernel, features, PIPELINE_WANTED);
    pthread_mutex_unlock(&vulkan->compiler.lock);
}

static bool was_dispatched(const Compiler *compiler, KernelId kernel) {
    const PipelineSlot *slot = compiler->slots[kernel];
    while (slot && !slot->dispatched) slot = slot->next;
    return slot;
}

/* The kernels in use come first. The others serve new glass, another mode or a probe; a software driver is spared them,
 * since it needs its cores to render. */
void compiler_prepare_for_edits(Vulkan *vulkan) {
    Compiler *compiler = &vulkan->compiler;
    pthread_mutex_lock(&compiler->lock);
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (!was_dispatched(compiler, kernel)) continue;
        enqueue(vulkan, kernel, ALL_FEATURES, PIPELINE_SPARE);
        if (kernel != KERNEL_shade_plain) continue;
        /* Any edit of a material may give it layers. */
        enqueue(vulkan, KERNEL_sort_paths, ALL_FEATURES, PIPELINE_SPARE);
        enqueue(vulkan, KERNEL_shade_layered, ALL_FEATURES, PIPELINE_SPARE);
    }
    for (KernelId kernel = 0; kernel < KERNEL_COUNT && !vulkan->base.info.software; kernel++)
        enqueue(vulkan, kernel, ALL_FEATURES, PIPELINE_SPARE);
    pthread_mutex_unlock(&compiler->lock);
}

void compiler_destroy(Vulkan *vulkan) {
    Compiler *compiler = &vulkan->compiler;
    pthread_mutex_lock(&compiler->lock);
    compiler->stopping = true;
    pthread_cond_broadcast(&compiler->changed);
    pthread_mutex_unlock(&compiler->lock);
    for (u32 i = 0; i < compiler->thread_count; i++) pthread_join(compiler->threads[i], NULL);
    for (KernelId kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        for (PipelineSlot *slot = compiler->slots[kernel], *next; slot; slot = next) {
            next = slot->next;
            pipeline_destroy(vulkan, &slot->pipeline);
            free(slot);
        }
    }
}
