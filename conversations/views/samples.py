from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST

from conversations.services.samples import load_samples, remove_samples


@require_POST
def load(request: HttpRequest) -> HttpResponse:
    messages.success(request, "Sample data loaded." if load_samples() else "The sample data is loaded already.")
    return redirect("overview")


@require_POST
def remove(request: HttpRequest) -> HttpResponse:
    remove_samples()
    messages.success(request, "Sample data removed.")
    return redirect("overview")


urlpatterns = [
    path("samples/load/", load, name="load_samples"),
    path("samples/remove/", remove, name="remove_samples"),
]
